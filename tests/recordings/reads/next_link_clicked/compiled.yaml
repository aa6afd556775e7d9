# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_page
  title: Read page
  site: 127.0.0.1:8001
slots:
  query: {example: golden}
operations:
- id: paged
  effect: read
  method: GET
  url: http://127.0.0.1:8001/paged
  query: {q: {slot: query}}
  headers: {accept-language: en-US}
- id: follow_link
  effect: read
  method: GET
  url: {binding: link}
  headers: {accept-language: en-US, referer: 'http://127.0.0.1:8001/'}
bindings:
  link: {from: paged, link: Next}
outcome:
- {from: follow_link, format: html}
- {from: follow_link, css: div.cards}
- from: follow_link
  anyOf:
  - {css: div.card}
  - part: text
    pattern: (?i)\b(no|0|zero) (\w+ )?(results?|match|rows|records|items|hits|entries|products)|nothing|(not|n't) (match|find)|\bno (\w+ ){1,3}found
- from: follow_link
  css: input[name="q"]
  equals: {slot: query}
  code: wrong_answer
- from: follow_link
  each: div.card
  mentions: {slot: query}
  every: true
  control: {query: qzvxkwj}
  code: wrong_answer
result:
  from: follow_link
  items:
    each: div.card
    fields:
      title: {css: h3}
      author: {css: .author}
      shelf: {css: .shelf}
      href: {css: 'a[href]', attribute: href}
  jumps: true
repair:
  id: visit
  effect: read
  method: GET
  url: http://127.0.0.1:8001/
  actions:
  - {action: goto, value: {concat: ['/paged?q=', {slot: query, via: [urlencode]}]}}
  - {action: click, role: link, name: Next}
---
# Draft 2
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_paged
  title: Read paged
  site: 127.0.0.1:8001
slots:
  query: {example: golden}
operations:
- id: visit
  effect: read
  method: GET
  url: http://127.0.0.1:8001/
  actions:
  - {action: goto, value: {concat: ['/paged?q=', {slot: query, via: [urlencode]}]}}
  - {action: click, role: link, name: Next}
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
  mentions: {slot: query}
  every: true
  control: {query: qzvxkwj}
  code: wrong_answer
result:
  from: visit
  items:
    each: div.card
    fields:
      title: {css: h3}
      author: {css: .author}
      shelf: {css: .shelf}
      href: {css: 'a[href]', attribute: href}
