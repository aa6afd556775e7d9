# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: write_wishes
  title: Write to wishes
  site: 127.0.0.1:8001
slots:
  wish: {example: A tin drum}
operations:
- {id: wishes, effect: read, method: GET, url: 'http://127.0.0.1:8001/wishes'}
- id: post_wishes
  effect: write
  method: POST
  url: http://127.0.0.1:8001/wishes
  form: {wish: {slot: wish}}
  prefill: {from: wishes, css: 'form:has([name="wish"])'}
  additive: true
- id: wishes_2
  effect: read
  method: GET
  url: http://127.0.0.1:8001/wishes
  path: [{binding: new_id}]
bindings:
  new_id:
    from: post_wishes
    part: url
    pattern: ^(?:https?://[^/]+)?(?:/[^/?]*){1}/([^/?#]+)
outcome:
- {from: wishes, format: html}
- from: wishes
  css: form:has([name="wish"])
  message: The page lacks the form. This account may not be allowed to use it.
- from: post_wishes
  part: url
  equals: http://127.0.0.1:8001/wishes
  absent: true
  code: rejected
- {from: wishes_2, format: html}
- {from: wishes_2, part: text, contains: {slot: wish}}
