# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_numbered_plain
  title: Read numbered plain
  site: 127.0.0.1:8001
slots:
  page: {example: "2"}
  pages:
    type: integer
    description: How many pages to gather.
    default: 1
    minimum: 1.0
    maximum: 50.0
operations:
- id: plain
  effect: read
  method: GET
  url: http://127.0.0.1:8001/numbered/plain
  query: {p: {slot: page}}
  headers: {accept-language: en-US}
outcome:
- {from: plain, format: html}
- {from: plain, css: div.cards}
- from: plain
  anyOf:
  - css: nav, [class*=pag]
    pattern: \pL+ (\d+) ?(?:/|of|de|di|sur|van|von) ?\d+(?:[^/\d]|$)
    equals: {slot: page}
  - css: nav, [class*=pag]
    pattern: \pL+ (\d+) ?(?:/|of|de|di|sur|van|von) ?\d+(?:[^/\d]|$)
    absent: true
  code: wrong_answer
- {from: plain, each: div.card, forbids: errors, recheckExample: true}
result:
  from: plain
  items:
    each: div.card
    fields:
      title: {css: h3}
      author: {css: .author}
      shelf: {css: .shelf}
      href: {css: 'a[href]', attribute: href}
  paging: {by: number, start: {slot: page}, count: {slot: pages}}
repair:
  id: visit
  effect: read
  method: GET
  url: http://127.0.0.1:8001/
  actions:
  - action: goto
    value: {concat: ['/numbered/plain?p=', {slot: page, via: [urlencode]}]}
---
# Draft 2
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_numbered_plain
  title: Read numbered plain
  site: 127.0.0.1:8001
slots:
  page: {example: "2"}
operations:
- id: visit
  effect: read
  method: GET
  url: http://127.0.0.1:8001/
  actions:
  - action: goto
    value: {concat: ['/numbered/plain?p=', {slot: page, via: [urlencode]}]}
outcome:
- {from: visit, format: html}
- {from: visit, css: div.cards}
- from: visit
  part: text
  pattern: (?im)^(\w+ing( \w+){0,3} ?(…|\.\.\.)|please wait\W*)$
  absent: true
  message: The page was still working. Try again.
- from: visit
  anyOf:
  - css: nav, [class*=pag]
    pattern: \pL+ (\d+) ?(?:/|of|de|di|sur|van|von) ?\d+(?:[^/\d]|$)
    equals: {slot: page}
  - css: nav, [class*=pag]
    pattern: \pL+ (\d+) ?(?:/|of|de|di|sur|van|von) ?\d+(?:[^/\d]|$)
    absent: true
  code: wrong_answer
- {from: visit, each: div.card, forbids: errors, recheckExample: true}
result:
  from: visit
  items:
    each: div.card
    fields:
      title: {css: h3}
      author: {css: .author}
      shelf: {css: .shelf}
      href: {css: 'a[href]', attribute: href}
