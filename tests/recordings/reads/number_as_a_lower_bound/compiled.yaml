# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_since
  title: Read since
  site: 127.0.0.1:8001
slots:
  value: {example: "150"}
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
- id: since
  effect: read
  method: GET
  url: http://127.0.0.1:8001/since
  query: {above: {slot: value}}
  headers: {accept-language: en-US}
outcome:
- {from: since, format: html}
- {from: since, css: div.cards}
- {from: since, each: div.card, forbids: errors, recheckExample: true}
- {from: since, filled: [title, author, shelf, href], recheckExample: true}
result:
  from: since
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
  - action: goto
    value: {concat: ['/since?above=', {slot: value, via: [urlencode]}]}
---
# Draft 2
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_since
  title: Read since
  site: 127.0.0.1:8001
slots:
  value: {example: "150"}
operations:
- id: visit
  effect: read
  method: GET
  url: http://127.0.0.1:8001/
  actions:
  - action: goto
    value: {concat: ['/since?above=', {slot: value, via: [urlencode]}]}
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
