# The config file's format. docs/reference/operating.md and docs/reference/rules.md say what each key means,
# and api/openapi.yaml what the x- extensions do.
type: object
additionalProperties: false
properties:
  plan_expires_after: {type: string}
  public_url: {$ref: "#/$defs/text"}
  schedule:
    type: object
    additionalProperties: false
    properties:
      drift: {type: string}
      assessment: {type: string}
      audit_heads: {type: string}
  retention:
    type: object
    additionalProperties: false
    properties:
      audit: {type: string}
      requests: {type: string}
  sign_in:
    type: object
    additionalProperties: false
    properties:
      session_expires_after: {$ref: "#/$defs/text"}
      oidc:
        type: object
        additionalProperties: false
        required: [issuer, client_id, groups]
        properties:
          issuer: {$ref: "#/$defs/text"}
          client_id: {$ref: "#/$defs/text"}
          client_secret_file: {$ref: "#/$defs/text"}
          scopes: {type: array, items: {type: string, pattern: '^\S+$', x-rule: one word}}
          name_claim: {$ref: "#/$defs/text"}
          groups_claim: {$ref: "#/$defs/text"}
          groups:
            type: array
            minItems: 1
            items:
              type: object
              additionalProperties: false
              required: [group, team, role]
              properties:
                group: {$ref: "#/$defs/text"}
                team: {$ref: "#/$defs/slug"}
                role: {enum: [viewer, auditor, requester, approver, admin]}
  pipelines:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [name, provider, claims, team, role]
      properties:
        name: {$ref: "#/$defs/slug"}
        provider: {enum: [github, gitlab]}
        issuer: {$ref: "#/$defs/text"}
        audience: {$ref: "#/$defs/text"}
        claims: {type: object, additionalProperties: {$ref: "#/$defs/text"}}
        person_claim: {$ref: "#/$defs/text"}
        team: {$ref: "#/$defs/slug"}
        role: {enum: [viewer, requester]}
  portals:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [name, teams]
      properties:
        name: {$ref: "#/$defs/slug"}
        teams: {type: array, minItems: 1, items: {$ref: "#/$defs/slug"}}
  refuse_unknown_people: {type: boolean}
  calls_per_minute: {type: integer, minimum: 1, maximum: 100000000}
  aws_rates:
    type: object
    additionalProperties: false
    properties:
      autoscaling: {$ref: "#/$defs/rate"}
      cloudwatch: {$ref: "#/$defs/rate"}
      ec2: {$ref: "#/$defs/rate"}
      eks: {$ref: "#/$defs/rate"}
      events: {$ref: "#/$defs/rate"}
      iam: {$ref: "#/$defs/rate"}
      kms: {$ref: "#/$defs/rate"}
      sqs: {$ref: "#/$defs/rate"}
      ssm: {$ref: "#/$defs/rate"}
      sts: {$ref: "#/$defs/rate"}
  notifications:
    type: object
    additionalProperties: false
    properties:
      allowed_hosts:
        type: array
        items: {type: string, pattern: '^(\*\.)?[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?$', x-rule: "a host's name or IPv4 address, which may start with *."}
  approvals:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [name, when]
      properties:
        name: {$ref: "#/$defs/name"}
        when: {$ref: "#/$defs/free_text"}
        automatic: {type: boolean}
        approvals: {type: integer, minimum: 1, maximum: 20}
        teams: {type: array, minItems: 1, items: {$ref: "#/$defs/slug"}}
  guardrails:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [name, when, message]
      properties:
        name: {$ref: "#/$defs/name"}
        when: {$ref: "#/$defs/free_text"}
        message: {$ref: "#/$defs/free_text"}
  admin_access_exceptions:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [name, when, reason]
      properties:
        name: {$ref: "#/$defs/name"}
        when: {$ref: "#/$defs/free_text"}
        reason: {$ref: "#/$defs/free_text"}
  environments:
    type: object
    additionalProperties:
      type: object
      additionalProperties: false
      required: [time_zone]
      properties:
        time_zone: {$ref: "#/$defs/text"}
        windows:
          type: array
          minItems: 1
          items:
            type: object
            additionalProperties: false
            required: [from, until]
            properties:
              days: {type: array, minItems: 1, items: {enum: [mon, tue, wed, thu, fri, sat, sun]}}
              from: {type: string}
              until: {type: string}
        freezes:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [from, until, reason]
            properties:
              from: {type: string}
              until: {type: string}
              reason: {$ref: "#/$defs/free_text"}
  iam:
    type: object
    additionalProperties: false
    properties:
      permissions_boundary: {type: string}
      path:
        type: string
        pattern: '^/([A-Za-z0-9_+=,.@-]+/)*$'
        x-rule: a path that starts and ends with /, of letters, digits and _ + = , . @ -
        maxLength: 512
      tags: {type: object, additionalProperties: {type: string}}
      allowed_policies:
        type: array
        items:
          type: string
          pattern: '^arn:(\{partition\}|[a-z*-]+):iam::(\{account\}|aws|[0-9]{12}|\*):policy/[A-Za-z0-9_+=,.@/*-]+$'
          x-rule: the ARN of an IAM policy, in which *, {partition} and {account} may stand
  charts:
    type: object
    additionalProperties: false
    properties:
      repository: {type: string}
      repositories:
        type: object
        additionalProperties: false
        properties:
          cert-manager: {type: string}
          opentelemetry-operator: {type: string}
          karpenter: {type: string}
          karpenter-crd: {type: string}
      repository_config: {type: string}
      registry_config: {type: string}
      ca_file: {type: string}
      image_mirrors: {type: object, additionalProperties: {type: string}}
$defs:
  rate:
    type: object
    additionalProperties: false
    required: [per_second, burst]
    properties:
      per_second: {type: number, minimum: 1, maximum: 1000000}
      burst: {type: integer, minimum: 1, maximum: 1000000}
  text: {type: string, pattern: '\S', x-rule: text that is not empty}
  free_text: {type: string, pattern: '\S', x-rule: text that is not empty, x-free-text: true}
  name: {type: string, pattern: '^\S(.*\S)?$', x-rule: one line of text, maxLength: 100}
  slug:
    type: string
    pattern: '^[A-Za-z0-9][A-Za-z0-9._-]*$'
    x-rule: letters, digits and . _ -, starting with a letter or digit
    maxLength: 63
