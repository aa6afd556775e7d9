# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_veiled
  title: Read veiled
  site: 127.0.0.1:8001
slots:
  id: {example: "310"}
operations:
- id: veiled
  effect: read
  method: GET
  url: http://127.0.0.1:8001/veiled
  path: [{slot: id}]
  headers: {accept-language: en-US}
outcome:
- {from: veiled, format: html}
- {from: veiled, css: 'main, [role=main]'}
- {from: veiled, css: h1, contains: {slot: id}, code: wrong_answer}
result:
  from: veiled
  whole: true
repair:
  id: visit
  effect: read
  method: GET
  url: http://127.0.0.1:8001/
  actions: [{action: goto, value: {concat: [/veiled/, {slot: id, via: [urlencode]}]}}]
---
# Draft 2
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_veiled
  title: Read veiled
  site: 127.0.0.1:8001
slots:
  id: {example: "310"}
operations:
- id: visit
  effect: read
  method: GET
  url: http://127.0.0.1:8001/
  actions: [{action: goto, value: {concat: [/veiled/, {slot: id, via: [urlencode]}]}}]
outcome:
- {from: visit, format: html}
- {from: visit, css: 'main, [role=main]'}
- from: visit
  part: text
  pattern: (?im)^(\w+ing( \w+){0,3} ?(…|\.\.\.)|please wait\W*)$
  absent: true
  message: The page was still working. Try again.
- {from: visit, css: h1, contains: {slot: id}, code: wrong_answer}
result:
  from: visit
