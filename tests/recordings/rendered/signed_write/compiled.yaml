# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: write_app_wishes
  title: Write to app wishes
  site: 127.0.0.1:8001
slots:
  wish: {example: Cobalt}
operations:
- id: start
  effect: read
  method: GET
  url: http://127.0.0.1:8001/
  actions: [{action: goto, value: /app/wishes}]
- id: visit
  effect: write
  method: GET
  url: http://127.0.0.1:8001/
  actions:
  - {action: goto, value: /app/wishes}
  - {action: fill, role: textbox, name: Term, value: {slot: wish}}
  - {action: click, role: button, name: Go}
  permits: ['POST http://127.0.0.1:8001/api/signed']
- id: confirm
  effect: read
  method: GET
  url: http://127.0.0.1:8001/
  actions: [{action: goto, value: /app/wishes}]
outcome:
- {from: start, format: html}
- from: confirm
  each: ul#out > li
  allOf: [{css: b, equals: {slot: wish}}]
  appears: new
