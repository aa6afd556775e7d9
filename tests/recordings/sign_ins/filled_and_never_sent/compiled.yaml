# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_news
  title: Read news
  site: 127.0.0.1:8001
operations:
- id: page
  effect: read
  method: GET
  url: http://127.0.0.1:8001/
  headers: {accept-language: en-US}
  tolerate: [login_required]
- id: login
  effect: read
  method: GET
  url: http://127.0.0.1:8001/login
  headers: {accept-language: en-US, referer: 'http://127.0.0.1:8001/'}
  tolerate: [login_required]
- id: news
  effect: read
  method: GET
  url: http://127.0.0.1:8001/news
  headers: {accept-language: en-US}
outcome:
- {from: news, format: html}
- {from: news, css: 'main, [role=main]'}
result:
  from: news
repair:
  id: visit
  effect: read
  method: GET
  url: http://127.0.0.1:8001/
  actions: [{action: goto, value: /news}]
---
# Draft 2
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_news
  title: Read news
  site: 127.0.0.1:8001
operations:
- id: visit
  effect: read
  method: GET
  url: http://127.0.0.1:8001/
  actions: [{action: goto, value: /news}]
outcome:
- {from: visit, format: html}
- {from: visit, css: 'main, [role=main]'}
- from: visit
  part: text
  pattern: (?im)^(\w+ing( \w+){0,3} ?(…|\.\.\.)|please wait\W*)$
  absent: true
  message: The page was still working. Try again.
result:
  from: visit
