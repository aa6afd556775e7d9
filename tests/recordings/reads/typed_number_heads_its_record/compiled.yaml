# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_track
  title: Read track
  site: 127.0.0.1:8001
slots:
  order: {example: "48213"}
operations:
- id: track
  effect: read
  method: GET
  url: http://127.0.0.1:8001/track
  query: {n: {slot: order}}
outcome:
- {from: track, format: html}
- {from: track, css: 'main, [role=main]'}
- {from: track, css: main > dl}
- {from: track, css: h1, contains: {slot: order}, code: wrong_answer}
- {from: track, fields: [state, depot], recheckExample: true}
result:
  from: track
  items: {pairs: main > dl}
  schema:
    properties:
      items:
        description: array
        items: {properties: {state: {description: string}, depot: {description: string}}}
