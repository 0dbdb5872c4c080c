overlay: 1.0.0
info: {title: What the generated Go code leaves out, version: 1.0.0}
actions:
  # A parameter would change the signatures of the client's methods. api.IfMatch sends this one, and the server reads it itself.
  - target: $.paths.*.*.parameters[?(@['$ref'] == '#/components/parameters/IfMatch')]
    remove: true
