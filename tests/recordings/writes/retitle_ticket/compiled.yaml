# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: retitle_ticket
  title: retitle_ticket
  site: 127.0.0.1:8001
slots:
  ticket: {example: Lamp flickers}
  title: {example: Lamp is dead}
operations:
- {id: tickets, effect: read, method: GET, url: 'http://127.0.0.1:8001/tickets'}
- {id: follow_link, effect: read, method: GET, url: {binding: link}}
- id: submit
  effect: write
  method: POST
  url: {binding: form}
  form: {title: {slot: title}, go: Save}
  prefill: {from: follow_link, css: 'form:has([name="title"])'}
- id: tickets_2
  effect: read
  method: GET
  url: http://127.0.0.1:8001/tickets
  path: [{binding: target_id}]
bindings:
  link:
    from: tickets
    each: tr > td > a
    where: {equals: {slot: ticket}}
    attribute: href
  form: {from: follow_link, css: 'form:has([name="title"])', attribute: action}
  target_id:
    from: follow_link
    css: form:has([name="title"])
    attribute: action
    pattern: ^(?:https?://[^/]+)?(?:/[^/?]*){1}/([^/?#]+)
outcome:
- {from: follow_link, format: html}
- from: follow_link
  css: form:has([name="title"])
  message: The page lacks the form. This account may not be allowed to use it.
- {from: submit, css: 'form:has([name="title"])', absent: true, code: rejected}
- {from: tickets_2, format: html}
- {from: tickets_2, part: text, contains: {slot: title}, appears: new}
