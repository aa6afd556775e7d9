# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_genre
  title: Read genre
  site: 127.0.0.1:8001
slots:
  genre: {example: poetry}
  page:
    type: integer
    description: Which page to begin with.
    default: 1
    minimum: 1.0
    maximum: 50.0
  pages:
    type: integer
    description: How many pages to gather.
    default: 1
    minimum: 1.0
    maximum: 50.0
operations:
- id: genre
  effect: read
  method: GET
  url: http://127.0.0.1:8001/genre
  query: {g: {slot: genre}}
  headers: {accept-language: en-US}
outcome:
- {from: genre, format: html}
- {from: genre, css: div.cards}
- {from: genre, part: url, contains: {slot: genre}, code: wrong_answer}
- {from: genre, each: div.card, forbids: errors, recheckExample: true}
- {from: genre, filled: [title, author, shelf, href], recheckExample: true}
result:
  from: genre
  items:
    each: div.card
    fields:
      title: {css: h3}
      author: {css: .author}
      shelf: {css: .shelf}
      href: {css: 'a[href]', attribute: href}
  paging:
    by: link
    next:
      css: a[rel~=next], a[class*=next i], [class*=next i] > a, a:lexbor-contains("Next")
      attribute: href
    start: {slot: page}
    count: {slot: pages}
repair:
  id: visit
  effect: read
  method: GET
  url: http://127.0.0.1:8001/
  actions:
  - {action: goto, value: {concat: ['/genre?g=', {slot: genre, via: [urlencode]}]}}
---
# Draft 2
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_genre
  title: Read genre
  site: 127.0.0.1:8001
slots:
  genre: {example: poetry}
operations:
- id: visit
  effect: read
  method: GET
  url: http://127.0.0.1:8001/
  actions:
  - {action: goto, value: {concat: ['/genre?g=', {slot: genre, via: [urlencode]}]}}
outcome:
- {from: visit, format: html}
- {from: visit, css: div.cards}
- from: visit
  part: text
  pattern: (?im)^(\w+ing( \w+){0,3} ?(…|\.\.\.)|please wait\W*)$
  absent: true
  message: The page was still working. Try again.
- {from: visit, each: div.card, forbids: errors, recheckExample: true}
- {from: visit, filled: [title, author, shelf, href], recheckExample: true}
result:
  from: visit
  items:
    each: div.card
    fields:
      title: {css: h3}
      author: {css: .author}
      shelf: {css: .shelf}
      href: {css: 'a[href]', attribute: href}
