# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_helpful
  title: Read helpful
  site: 127.0.0.1:8001
slots:
  value: {example: river}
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
- id: helpful
  effect: read
  method: GET
  url: http://127.0.0.1:8001/helpful
  query: {q: {slot: value}}
  headers: {accept-language: en-US}
outcome:
- {from: helpful, format: html}
- {from: helpful, css: div.cards}
- from: helpful
  anyOf:
  - {css: div.card}
  - part: text
    pattern: (?i)\b(no|0|zero) (\w+ )?(results?|match|rows|records|items|hits|entries|products)|nothing|(not|n't) (match|find)|\bno (\w+ ){1,3}found
- from: helpful
  css: input[name="q"]
  equals: {slot: value}
  code: wrong_answer
- from: helpful
  each: div.card
  mentions: {slot: value}
  every: true
  control: {value: qzvxkwj}
  code: wrong_answer
- {from: helpful, each: div.card, forbids: errors}
- {from: helpful, each: div.card, forbids: notices, recheckExample: true}
- {from: helpful, filled: [title, author, shelf, href], recheckExample: true}
result:
  from: helpful
  items:
    each: div.card
    fields:
      title: {css: h3}
      author: {css: .author}
      shelf: {css: .shelf}
      href: {css: 'a[href]', attribute: href}
  jumps: true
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
    value: {concat: ['/helpful?q=', {slot: value, via: [urlencode]}]}
---
# Draft 2
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_helpful
  title: Read helpful
  site: 127.0.0.1:8001
slots:
  value: {example: river}
operations:
- id: visit
  effect: read
  method: GET
  url: http://127.0.0.1:8001/
  actions:
  - action: goto
    value: {concat: ['/helpful?q=', {slot: value, via: [urlencode]}]}
outcome:
- {from: visit, format: html}
- {from: visit, css: div.cards}
- from: visit
  part: text
  pattern: (?im)^(\w+ing( \w+){0,3} ?(…|\.\.\.)|please wait\W*)$
  absent: true
  message: The page was still working. Try again.
- from: visit
  each: div.card
  mentions: {slot: value}
  every: true
  control: {value: qzvxkwj}
  code: wrong_answer
- {from: visit, each: div.card, forbids: errors}
- {from: visit, each: div.card, forbids: notices, recheckExample: true}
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
