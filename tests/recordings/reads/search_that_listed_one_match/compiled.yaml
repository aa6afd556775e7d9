# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_page
  title: Read page
  site: 127.0.0.1:8001
slots:
  name: {example: Amber Jug}
operations:
- id: jump
  effect: read
  method: GET
  url: http://127.0.0.1:8001/jump
  query: {q: {slot: name}}
- {id: follow_link, effect: read, method: GET, url: {binding: link}}
bindings:
  link:
    from: jump
    each: tr > td > a
    where: {equals: {slot: name}}
    attribute: href
    jumps: true
outcome:
- {from: follow_link, format: html}
- {from: follow_link, css: div.good}
- {from: follow_link, css: div.good > dl}
- {from: follow_link, css: h1, contains: {slot: name}, code: wrong_answer}
- {from: follow_link, fields: [code, added_on], recheckExample: true}
- from: follow_link
  part: url
  pattern: ^http://127\.0\.0\.1:8001/jump([?]|$)
  absent: true
  code: not_found
result:
  from: follow_link
  items: {pairs: div.good > dl}
  schema:
    properties:
      items:
        description: array
        items: {properties: {code: {description: string}, added_on: {description: string}}}
---
# Draft 2
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_page
  title: Read page
  site: 127.0.0.1:8001
slots:
  name: {example: Amber Jug}
operations:
- id: jump
  effect: read
  method: GET
  url: http://127.0.0.1:8001/jump
  query: {q: {slot: name}}
- id: follow_link
  effect: read
  method: GET
  url: {binding: link}
  embedded: ld+json
bindings:
  link:
    from: jump
    each: tr > td > a
    where: {equals: {slot: name}}
    attribute: href
outcome:
- {from: follow_link, format: json}
- {from: follow_link, pattern: '^\s*\['}
- from: follow_link
  anyOf: [{json: '$[*]["@type"]'}, {json: '$[*]', absent: true}]
- {from: follow_link, each: '$[*]', forbids: errors, recheckExample: true}
- {from: follow_link, each: '$[*]', fields: ['@type', gtin], recheckExample: true}
result:
  from: follow_link
  schema:
    properties:
      items:
        description: array
        items: {properties: {'@type': {description: string}, gtin: {description: string}}}
