# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_edit
  title: Read edit
  site: 127.0.0.1:8001
slots:
  id: {example: "310"}
operations:
- id: edit
  effect: read
  method: GET
  url: http://127.0.0.1:8001/edit
  path: [{slot: id}]
outcome:
- {from: edit, format: html}
- {from: edit, css: 'main, [role=main]'}
- {from: edit, css: main > form}
- {from: edit, css: h1, contains: {slot: id}, code: wrong_answer}
- {from: edit, fields: [code, note, on_sale], recheckExample: true}
result:
  from: edit
  items: {pairs: main > form}
  schema:
    properties:
      items:
        description: array
        items:
          properties:
            code: {description: string}
            note: {description: string}
            on_sale: {description: string}
