# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: delete_ticket
  title: delete_ticket
  site: 127.0.0.1:8001
slots:
  ticket: {example: Lamp flickers}
operations:
- {id: tickets, effect: read, method: GET, url: 'http://127.0.0.1:8001/tickets'}
- id: submit
  effect: write
  method: POST
  url: {binding: form}
  form: {csrf: {binding: csrf}}
- id: tickets_2
  effect: read
  method: GET
  url: http://127.0.0.1:8001/tickets
bindings:
  csrf:
    from: tickets
    each: table > tbody > tr
    where: {css: 'td:nth-of-type(1)', equals: {slot: ticket}}
    css: '[name="csrf"]'
    attribute: value
    secret: true
  form:
    from: tickets
    each: table > tbody > tr
    where: {css: 'td:nth-of-type(1)', equals: {slot: ticket}}
    css: td:nth-of-type(3) > form
    attribute: action
outcome:
- {from: tickets, format: html}
- {from: tickets_2, format: html}
- from: tickets_2
  each: table#tickets > tbody > tr
  allOf: [{css: 'td:nth-of-type(1)', equals: {slot: ticket}}]
  appears: gone
- {from: tickets_2, part: title, contains: Tickets}
