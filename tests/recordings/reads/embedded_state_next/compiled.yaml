# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_next
  title: Read next
  site: 127.0.0.1:8001
slots:
  id: {example: "310"}
operations:
- id: data
  effect: read
  method: GET
  url: http://127.0.0.1:8001/next
  path: [{slot: id}]
  embedded: __NEXT_DATA__
outcome:
- {from: data, format: json}
- {from: data, json: $.props.pageProps.id}
- from: data
  json: $.props.pageProps.id
  equals: {slot: id}
  code: wrong_answer
- {from: data, each: $.props.pageProps, forbids: errors, recheckExample: true}
- from: data
  each: $.props.pageProps
  fields: [id, name, code]
  recheckExample: true
result:
  from: data
  json: $.props.pageProps
  schema:
    properties:
      id: {description: number}
      name: {description: string}
      code: {description: string}
