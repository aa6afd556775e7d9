# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_numbered
  title: Read numbered
  site: 127.0.0.1:8001
slots:
  page: {example: "3"}
  pages:
    type: integer
    description: How many pages to gather.
    default: 1
    minimum: 1.0
    maximum: 50.0
operations:
- id: numbered
  effect: read
  method: GET
  url: http://127.0.0.1:8001/numbered
  query: {v: "3", p: {slot: page}}
  headers: {accept-language: en-US, referer: 'http://127.0.0.1:8001/'}
outcome:
- {from: numbered, format: html}
- {from: numbered, css: div.cards}
- from: numbered
  anyOf:
  - {css: '[class*=current]', pattern: ^\d+$, equals: {slot: page}}
  - {css: '[class*=current]', pattern: ^\d+$, absent: true}
  code: wrong_answer
- {from: numbered, each: div.card, forbids: errors, recheckExample: true}
result:
  from: numbered
  items:
    each: div.card
    fields:
      title: {css: h3}
      author: {css: .author}
      shelf: {css: .shelf}
      href: {css: 'a[href]', attribute: href}
  paging:
    by: number
    next: {css: 'a[href]', attribute: href}
    numbered: '[?&]p=(\d+)'
    start: {slot: page}
    count: {slot: pages}
repair:
  id: visit
  effect: read
  method: GET
  url: http://127.0.0.1:8001/
  actions:
  - action: goto
    value: {concat: ['/numbered?v=', {slot: page, via: [urlencode]}]}
  - {action: click, role: link, name: {slot: page}}
---
# Draft 2
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_numbered
  title: Read numbered
  site: 127.0.0.1:8001
slots:
  page: {example: "3"}
operations:
- id: visit
  effect: read
  method: GET
  url: http://127.0.0.1:8001/
  actions:
  - action: goto
    value: {concat: ['/numbered?v=', {slot: page, via: [urlencode]}]}
  - {action: click, role: link, name: {slot: page}}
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
  - {css: '[class*=current]', pattern: ^\d+$, equals: {slot: page}}
  - {css: '[class*=current]', pattern: ^\d+$, absent: true}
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
