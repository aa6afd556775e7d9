# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_tabs
  title: Read tabs
  site: 127.0.0.1:8001
slots:
  id: {example: "310"}
operations:
- id: tabs
  effect: read
  method: GET
  url: http://127.0.0.1:8001/tabs
  path: [{slot: id}]
outcome:
- {from: tabs, format: html}
- {from: tabs, css: 'main, [role=main]'}
- {from: tabs, css: h1, contains: {slot: id}, code: wrong_answer}
result:
  from: tabs
