# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_good
  title: Read good
  site: 127.0.0.1:8001
slots:
  name: {example: Amber Jug}
operations:
- id: goods
  effect: read
  method: GET
  url: http://127.0.0.1:8001/api/goods
  query: {q: {slot: name}, shop: north}
- id: good
  effect: read
  method: GET
  url: http://127.0.0.1:8001/api/good
  path: [{binding: id}]
bindings:
  id:
    from: goods
    each: $.goods[*]
    where: {json: $.name, equals: {slot: name}}
    json: $.id
outcome:
- {from: good, format: json}
- {from: good, json: $.id}
- {from: good, json: $.name, equals: {slot: name}, code: wrong_answer}
result:
  from: good
  schema:
    properties:
      id: {description: number}
      name: {description: string}
      code: {description: string}
---
# Draft 2
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_goods
  title: Read goods
  site: 127.0.0.1:8001
slots:
  name: {example: Amber Jug}
operations:
- id: goods
  effect: read
  method: GET
  url: http://127.0.0.1:8001/api/goods
  query: {q: {slot: name}, shop: north}
outcome:
- {from: goods, format: json}
- {from: goods, json: $.goods}
- from: goods
  anyOf: [{json: '$.goods[*].id'}, {json: '$.goods[*]', absent: true}]
- from: goods
  each: $.goods[*]
  mentions: {slot: name}
  every: true
  control: {name: qzvxkwj}
  code: wrong_answer
- {from: goods, part: url, contains: {slot: name}, code: wrong_answer}
result:
  from: goods
  schema:
    properties:
      goods:
        description: array
        items:
          properties:
            id: {description: number}
            name: {description: string}
            code: {description: string}
