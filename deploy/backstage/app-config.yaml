# Merge this into Backstage's own config. docs/how-to/backstage.md says whom it trusts.
scaffolder:
  defaultEnvironment:
    secrets:
      FITOUT_TOKEN: ${FITOUT_TOKEN}

proxy:
  endpoints:
    # For the drop-downs. Any signed-in user can call it, so it only reads, and lets nobody name a person.
    /fitout-read:
      target: ${FITOUT_URL}/v1
      credentials: require
      allowedMethods: [GET]
      headers:
        Authorization: Bearer ${FITOUT_TOKEN}

    # For the templates' step, which brings the token itself. It adds no credential, so Fitout refuses everyone else.
    # Never put the token under `headers` here: anyone could then ask in anyone's name.
    /fitout-write:
      target: ${FITOUT_URL}/v1
      credentials: dangerously-allow-unauthenticated
      allowedMethods: [POST]
      # The list filters the answers' headers too.
      allowedHeaders: [Authorization, Fitout-On-Behalf-Of, Idempotency-Key, Location, Retry-After]
