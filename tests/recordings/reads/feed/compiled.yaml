# Draft 1
apiVersion: unbrowse/v1alpha1
kind: Capability
metadata:
  name: read_feed
  title: Read feed
  site: 127.0.0.1:8001
operations:
- {id: feed, effect: read, method: GET, url: 'http://127.0.0.1:8001/feed'}
outcome:
- {from: feed, format: json}
- {from: feed, json: $.stories}
- from: feed
  anyOf: [{json: '$.stories[*].id'}, {json: '$.stories[*]', absent: true}]
- {from: feed, each: '$.stories[*]', forbids: errors}
- {from: feed, each: '$.stories[*]', fields: [id, title]}
result:
  from: feed
  schema:
    properties:
      stories:
        description: array
        items: {properties: {id: {description: number}, title: {description: string}}}
