openapi: 3.0.3
info:
  title: Fitout
  version: 1.0.0
  description: |
    A team asks for something on its Amazon EKS cluster. Fitout plans the request against the live account,
    someone else approves exactly that plan, and a worker applies it.

    Errors are RFC 9457 problems: branch on `type`. Another team's objects answer 404. A body may hold 1 MiB
    and 64 levels, and `null` leaves a field unset. Later versions add fields and enumerated values, so ignore
    those that you do not know.
  license:
    name: Apache-2.0
security:
  - bearer: []
tags:
  - {name: requests, description: "Requests to apply or remove an enablement, each with its plan and progress."}
  - {name: clusters, description: The EKS clusters that Fitout may act on.}
  - {name: enablements, description: What is enabled on each cluster.}
  - {name: fleet, description: "Finding clusters, assessing them, and checking many at once."}
  - {name: rollouts, description: "One change for many clusters, in waves."}
  - {name: upgrades, description: "A cluster's move to the next Kubernetes version, or back, in stages."}
  - {name: audit, description: "The append-only, hash-chained history."}
  - {name: tokens, description: Bearer tokens.}
  - {name: identities, description: Which person is behind an account in CI or in a portal.}
  - {name: webhooks, description: "Where events are sent, and the result of each delivery. The schema `Event` is what a receiver gets."}
  - {name: service, description: The server itself.}

paths:
  /healthz:
    get:
      operationId: getHealth
      tags: [service]
      summary: Tell whether the process is alive
      security: []
      responses:
        "200": {$ref: "#/components/responses/StatusAnswer"}
  /readyz:
    get:
      operationId: getReadiness
      tags: [service]
      summary: Tell whether the server can reach its database
      security: []
      responses:
        "200": {$ref: "#/components/responses/StatusAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /openapi.json:
    get:
      operationId: getOpenAPI
      tags: [service]
      summary: Get this document
      security: []
      responses:
        "200":
          description: The OpenAPI document.
          content:
            application/json:
              schema: {type: object, x-go-type: json.RawMessage}

  /v1/clusters:
    post:
      operationId: registerCluster
      tags: [clusters]
      summary: Register a cluster
      description: For admins. Fitout first verifies that it can describe the cluster, and answers 422 if it cannot.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewCluster"}
      responses:
        "201": {$ref: "#/components/responses/ClusterAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
    get:
      operationId: listClusters
      tags: [clusters]
      summary: List clusters, newest first
      parameters:
        - {name: name, in: query, description: Only clusters of this name., schema: {type: string}}
        - {name: region, in: query, description: Only this region., schema: {type: string}}
        - {name: environment, in: query, description: Only this environment., schema: {type: string}}
        - $ref: "#/components/parameters/TeamFilter"
        - $ref: "#/components/parameters/PageSize"
        - $ref: "#/components/parameters/PageToken"
      responses:
        "200":
          description: A page of clusters.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ClusterPage"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/clusters/{id}:
    parameters:
      - $ref: "#/components/parameters/ClusterInPath"
    get:
      operationId: getCluster
      tags: [clusters]
      summary: Get a cluster
      responses:
        "200": {$ref: "#/components/responses/ClusterAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
    patch:
      operationId: updateCluster
      tags: [clusters]
      summary: Change how a cluster is reached or described
      description: For admins. A changed role or external id is verified before it is stored.
      parameters:
        - $ref: "#/components/parameters/IfMatch"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ClusterUpdate"}
      responses:
        "200": {$ref: "#/components/responses/ClusterAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/clusters/{id}/unregister:
    parameters:
      - $ref: "#/components/parameters/ClusterInPath"
    post:
      operationId: unregisterCluster
      tags: [clusters]
      summary: Unregister a cluster that has no enablements
      description: For admins. It must have no enablement and no unfinished request. Its requests and its history stay.
      responses:
        "200": {$ref: "#/components/responses/ClusterAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}

  /v1/clusters/{id}/node-groups:
    parameters:
      - $ref: "#/components/parameters/ClusterInPath"
    get:
      operationId: listNodeGroups
      tags: [clusters]
      summary: List a cluster's managed node groups, as EKS has them now
      responses:
        "200":
          description: All of them, by name.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/NodeGroupList"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/clusters/{id}/addon-versions:
    parameters:
      - $ref: "#/components/parameters/ClusterInPath"
    get:
      operationId: listAddonVersions
      tags: [clusters]
      summary: List the versions of an EKS add-on that run on a cluster
      parameters:
        - {name: addon, in: query, description: "`adot` when unset.", schema: {$ref: "#/components/schemas/Slug"}}
      responses:
        "200":
          description: All of them, newest first. There are none for an add-on that EKS does not know.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/AddonVersionList"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/kinds:
    get:
      operationId: listKinds
      tags: [requests]
      summary: List what can be asked for, with the schema of each
      responses:
        "200":
          description: All of them, by name.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/KindList"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/batches:
    post:
      operationId: createBatch
      tags: [requests]
      summary: Make several requests, or previews of them, or none
      description: |
        This is `fitout apply` and `fitout plan`. If one request is refused, none is stored, and the problem's `errors` point at it.
        A request that is identical to its enablement's newest open one joins that, unless that is blocked, so the call is safe to repeat.
        Previews need only the role `viewer`.
      parameters:
        - $ref: "#/components/parameters/OnBehalfOf"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewBatch"}
      responses:
        "202":
          description: The requests are stored.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Batch"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/requests:
    post:
      operationId: createRequest
      tags: [requests]
      summary: Ask for an enablement to be applied or removed
      description: |
        The request is stored, then planned in the background. It supersedes an earlier request for the same
        enablement that is not yet approved, waits behind one that is queued or applying, and is blocked by
        one that is failed or paused.
      parameters:
        - name: Idempotency-Key
          in: header
          description: |
            Up to 255 characters. For 24 hours, the same caller, key and body give the same request again.
            The same key with another body answers 422.
          schema: {type: string}
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/OnBehalfOf"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewRequest"}
      responses:
        "202":
          description: The request is stored.
          headers:
            Location:
              description: The path of the request.
              required: true
              schema: {type: string}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Request"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
    get:
      operationId: listRequests
      tags: [requests]
      summary: List requests, newest first
      description: Items leave out `plan` and `approvals`. Get a request to see those. Previews are listed only with the state `previewed`.
      parameters:
        - $ref: "#/components/parameters/ClusterFilter"
        - $ref: "#/components/parameters/KindFilter"
        - {name: state, in: query, description: Only this state., schema: {$ref: "#/components/schemas/RequestState"}}
        - {name: enablement, in: query, description: "Only this enablement's: its id, or `CLUSTER/KIND/NAME`.", schema: {type: string}}
        - {name: requester, in: query, description: Only requests by the principal of this name., schema: {type: string}}
        - $ref: "#/components/parameters/TeamFilter"
        - $ref: "#/components/parameters/PageSize"
        - $ref: "#/components/parameters/PageToken"
      responses:
        "200":
          description: A page of requests.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/RequestPage"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/requests/{id}:
    parameters:
      - $ref: "#/components/parameters/ID"
    get:
      operationId: getRequest
      tags: [requests]
      summary: Get a request with its plan and progress
      responses:
        "200": {$ref: "#/components/responses/RequestAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/requests/{id}/approve:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: approveRequest
      tags: [requests]
      summary: Approve one plan
      description: |
        For approvers. Answers 403 to the requester, admins included, and 409 when the digest is not the current
        plan's or the request does not await approval.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewApproval"}
      responses:
        "200": {$ref: "#/components/responses/RequestAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/requests/{id}/reject:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: rejectRequest
      tags: [requests]
      summary: Reject a request that awaits approval or is blocked
      description: For approvers.
      requestBody: {$ref: "#/components/requestBodies/Comment"}
      responses:
        "200": {$ref: "#/components/responses/RequestAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/requests/{id}/cancel:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: cancelRequest
      tags: [requests]
      summary: Cancel an unfinished request
      description: A running request stops between steps. What it made stays recorded on the enablement.
      requestBody: {$ref: "#/components/requestBodies/Comment"}
      responses:
        "200": {$ref: "#/components/responses/RequestAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/requests/{id}/retry:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: retryRequest
      tags: [requests]
      summary: Retry a failed request
      description: The approval still stands. The run checks the account again before it writes.
      requestBody: {$ref: "#/components/requestBodies/Comment"}
      responses:
        "200": {$ref: "#/components/responses/RequestAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/requests/{id}/replan:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: replanRequest
      tags: [requests]
      summary: Plan a request again
      description: For a request that is blocked, awaiting approval, expired, failed or paused. The new plan needs a new approval.
      requestBody: {$ref: "#/components/requestBodies/Comment"}
      responses:
        "200": {$ref: "#/components/responses/RequestAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/requests/{id}/pause:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: pauseRequest
      tags: [requests]
      summary: Pause a queued or applying request
      description: A running request stops between steps, and frees the cluster for other runs.
      requestBody: {$ref: "#/components/requestBodies/Comment"}
      responses:
        "200": {$ref: "#/components/responses/RequestAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/requests/{id}/resume:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: resumeRequest
      tags: [requests]
      summary: Resume a paused request
      description: The approval still stands. The run checks the account again before it writes.
      requestBody: {$ref: "#/components/requestBodies/Comment"}
      responses:
        "200": {$ref: "#/components/responses/RequestAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}

  /v1/requests/{id}/abort:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: abortRequest
      tags: [requests]
      summary: Run the approved plan's rollback
      description: |
        For an applying, failed or paused request whose plan has a `way_back`, until its first deletion. One that was replanned part way
        keeps the rollback of the plan that ran, until it ends or its new plan is approved. It is `queued` first if the cluster has another run.
        From then on, `retry` and `resume` also continue the rollback.
      requestBody: {$ref: "#/components/requestBodies/Comment"}
      responses:
        "200": {$ref: "#/components/responses/RequestAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/requests/{id}/comment:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: commentOnRequest
      tags: [requests]
      summary: Add a comment to a request's history
      description: It is the audit event `request.commented`.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Remark"}
      responses:
        "200": {$ref: "#/components/responses/RequestAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/requests/{id}/override:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: overrideWindow
      tags: [requests]
      summary: Let a request run outside its change window
      description: For admins. It holds for the present plan, also in a freeze, and approves nothing.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Reason"}
      responses:
        "200": {$ref: "#/components/responses/RequestAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/requests/{id}/evidence:
    parameters:
      - $ref: "#/components/parameters/ID"
    get:
      operationId: getEvidence
      tags: [audit]
      summary: Get all that an auditor asks about a request
      description: Every plan that it has had, the rules that applied, who approved and with which roles, every write, and its audit events.
      responses:
        "200":
          description: The evidence.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Evidence"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/requests/{id}/facts:
    parameters:
      - $ref: "#/components/parameters/ID"
    get:
      operationId: getRequestFacts
      tags: [requests]
      summary: Get the facts about a request that the rules see
      description: For admins and auditors. `fitout rules test` evaluates a config's rules against them.
      responses:
        "200":
          description: The request, its cluster, its requester and its plan.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/RuleFacts"}
        default: {$ref: "#/components/responses/ProblemAnswer"}

  /v1/runs:
    get:
      operationId: getRuns
      tags: [requests]
      summary: Read whether every run is paused
      responses:
        "200": {$ref: "#/components/responses/RunsAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/runs/pause:
    post:
      operationId: pauseRuns
      tags: [requests]
      summary: Pause every run
      description: For admins. Each stops between steps or nodes and is `queued`, and none starts. Planning and approving continue.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Reason"}
      responses:
        "200": {$ref: "#/components/responses/RunsAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/runs/resume:
    post:
      operationId: resumeRuns
      tags: [requests]
      summary: Resume every run
      description: For admins.
      requestBody: {$ref: "#/components/requestBodies/Comment"}
      responses:
        "200": {$ref: "#/components/responses/RunsAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}

  /v1/enablements:
    get:
      operationId: listEnablements
      tags: [enablements]
      summary: List enablements, newest first
      description: Without `state`, only those that are `active` or `partial`. Items leave out `resources`.
      parameters:
        - $ref: "#/components/parameters/ClusterFilter"
        - $ref: "#/components/parameters/KindFilter"
        - {name: state, in: query, description: Only this state., schema: {$ref: "#/components/schemas/EnablementState"}}
        - {name: drift, in: query, description: Only those whose last check had this result., schema: {$ref: "#/components/schemas/DriftState"}}
        - $ref: "#/components/parameters/TeamFilter"
        - $ref: "#/components/parameters/PageSize"
        - $ref: "#/components/parameters/PageToken"
      responses:
        "200":
          description: A page of enablements.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/EnablementPage"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/enablements/{id}:
    parameters:
      - $ref: "#/components/parameters/EnablementInPath"
    get:
      operationId: getEnablement
      tags: [enablements]
      summary: Get an enablement with its resources
      responses:
        "200": {$ref: "#/components/responses/EnablementAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/enablements/{id}/check:
    parameters:
      - $ref: "#/components/parameters/EnablementInPath"
    post:
      operationId: checkEnablement
      tags: [enablements]
      summary: Check for drift now
      description: Compares the account with the spec last applied, and writes nothing to it. 409 unless the enablement is `active`.
      responses:
        "200": {$ref: "#/components/responses/EnablementAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}

  /v1/discoveries:
    post:
      operationId: discoverClusters
      tags: [fleet]
      summary: Find the clusters of some accounts, and register them
      description: |
        For admins. It writes nothing to AWS, and can be repeated. An account or region that cannot be read is listed under `failures`,
        and the others are still read. Each new cluster is then assessed in the background.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewDiscovery"}
      responses:
        "200":
          description: What was found.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Discovery"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/clusters/{id}/assessment:
    parameters:
      - $ref: "#/components/parameters/ClusterInPath"
    get:
      operationId: getAssessment
      tags: [fleet]
      summary: Get a cluster's last assessment
      description: 404 until it has been assessed. For its own team.
      responses:
        "200": {$ref: "#/components/responses/AssessmentAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/clusters/{id}/assess:
    parameters:
      - $ref: "#/components/parameters/ClusterInPath"
    post:
      operationId: assessCluster
      tags: [fleet]
      summary: Assess a cluster now
      description: For requesters of its own team. It writes nothing to the account or the cluster.
      responses:
        "200": {$ref: "#/components/responses/AssessmentAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/assessments:
    get:
      operationId: listAssessments
      tags: [fleet]
      summary: List the last assessment of each cluster
      description: The newest cluster comes first.
      parameters:
        - {name: state, in: query, description: Only this state., schema: {$ref: "#/components/schemas/AssessmentState"}}
        - {name: code, in: query, description: Only those with a finding of this code., schema: {type: string}}
        - {name: environment, in: query, description: Only this environment., schema: {type: string}}
        - $ref: "#/components/parameters/TeamFilter"
        - $ref: "#/components/parameters/PageSize"
        - $ref: "#/components/parameters/PageToken"
      responses:
        "200":
          description: A page of assessments.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/AssessmentPage"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/sweeps:
    post:
      operationId: startSweep
      tags: [fleet]
      summary: Check many enablements for drift, or assess many clusters
      description: The checks run in the background, on what the caller could check singly. A selector that matches nothing answers 422.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewSweep"}
      responses:
        "202":
          description: The checks are queued.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Sweep"}
        default: {$ref: "#/components/responses/ProblemAnswer"}

  /v1/rollouts:
    post:
      operationId: createRollout
      tags: [rollouts]
      summary: Ask for one change on every cluster that a selector matches
      description: |
        Each cluster gets a request of its own, and none runs until all are approved or left out. A selector that matches nothing answers 422,
        as does a patch that would give any cluster an invalid spec.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewRollout"}
      responses:
        "202": {$ref: "#/components/responses/RolloutAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
    get:
      operationId: listRollouts
      tags: [rollouts]
      summary: List rollouts, newest first
      description: Items leave out `requests`, `groups` and `skipped`.
      parameters:
        - {name: state, in: query, description: Only this state., schema: {$ref: "#/components/schemas/RolloutState"}}
        - $ref: "#/components/parameters/KindFilter"
        - $ref: "#/components/parameters/PageSize"
        - $ref: "#/components/parameters/PageToken"
      responses:
        "200":
          description: A page of rollouts.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/RolloutPage"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/rollouts/{id}:
    parameters:
      - $ref: "#/components/parameters/ID"
    get:
      operationId: getRollout
      tags: [rollouts]
      summary: Get a rollout with its requests, grouped by similar plans
      description: It shows the requests that the caller can see.
      responses:
        "200": {$ref: "#/components/responses/RolloutAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/rollouts/{id}/approve:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: approveRollout
      tags: [rollouts]
      summary: Approve many of its plans at once
      description: |
        Answers 409, and approves nothing, if any digest is not that of its request's current plan. Each approval must then pass its cluster's
        rules. Those that are refused are listed, and if all are, the call is refused.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewRolloutApproval"}
      responses:
        "200":
          description: What was approved, and the rollout.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/RolloutApproval"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/rollouts/{id}/reject:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: rejectRollout
      tags: [rollouts]
      summary: Reject its plans
      description: Rejects those of its requests that await approval or are blocked, and that the caller could reject singly.
      requestBody: {$ref: "#/components/requestBodies/Comment"}
      responses:
        "200": {$ref: "#/components/responses/RolloutAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/rollouts/{id}/pause:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: pauseRollout
      tags: [rollouts]
      summary: Start no more of its requests
      description: Those that are running finish. Whoever could pause or approve any of its requests may.
      requestBody: {$ref: "#/components/requestBodies/Comment"}
      responses:
        "200": {$ref: "#/components/responses/RolloutAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/rollouts/{id}/resume:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: resumeRollout
      tags: [rollouts]
      summary: Resume a paused rollout
      description: It needs the role requester for all of its requests.
      requestBody: {$ref: "#/components/requestBodies/Comment"}
      responses:
        "200": {$ref: "#/components/responses/RolloutAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/rollouts/{id}/cancel:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: cancelRollout
      tags: [rollouts]
      summary: Cancel its requests that have not started
      description: Those that have started are left as they are. It needs the role requester for all of its requests.
      requestBody: {$ref: "#/components/requestBodies/Comment"}
      responses:
        "200": {$ref: "#/components/responses/RolloutAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/rollouts/{id}/retry:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: retryRollout
      tags: [rollouts]
      summary: Retry a halted rollout
      description: |
        Retries its requests that have failed, and resumes those that are paused. It skips those that have been cancelled or aborted, and
        answers 409 while one needs approval or is blocked. It needs the role requester for all of its requests.
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RolloutRetry"}
      responses:
        "200": {$ref: "#/components/responses/RolloutAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}

  /v1/clusters/{id}/upgrade-check:
    parameters:
      - $ref: "#/components/parameters/ClusterInPath"
    post:
      operationId: checkUpgrade
      tags: [upgrades]
      summary: Check whether a cluster is ready for an upgrade
      description: For requesters of its own team. It has EKS refresh its insights, and changes nothing in the account or the cluster.
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewUpgradeCheck"}
      responses:
        "200":
          description: What the check found.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/UpgradeCheck"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/support:
    get:
      operationId: getFleetSupport
      tags: [upgrades]
      summary: Get the fleet's Kubernetes versions, when their support ends, and what that costs
      description: It counts the clusters that the caller can see.
      responses:
        "200":
          description: The fleet's standing.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/FleetSupport"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/upgrades:
    post:
      operationId: createUpgrade
      tags: [upgrades]
      summary: Ask for the upgrade of a cluster, or of those that a selector matches
      description: |
        Every stage is planned before any runs. A version that will not do answers 422 with those that would, and a cluster that has
        an unfinished upgrade 409.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewUpgrade"}
      responses:
        "202": {$ref: "#/components/responses/UpgradeAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
    get:
      operationId: listUpgrades
      tags: [upgrades]
      summary: List upgrades, newest first
      description: Items have no `stages`, `findings` or `abort`.
      parameters:
        - {name: state, in: query, description: Only this state., schema: {$ref: "#/components/schemas/UpgradeState"}}
        - {name: cluster, in: query, description: "Only those of this cluster: an id, an ARN or an unambiguous name.", schema: {type: string, maxLength: 256}}
        - $ref: "#/components/parameters/PageSize"
        - $ref: "#/components/parameters/PageToken"
      responses:
        "200":
          description: A page of upgrades.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/UpgradePage"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/upgrades/{id}:
    parameters:
      - $ref: "#/components/parameters/ID"
    get:
      operationId: getUpgrade
      tags: [upgrades]
      summary: Get an upgrade with its stages and findings
      responses:
        "200": {$ref: "#/components/responses/UpgradeAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/upgrades/{id}/approve:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: approveUpgrade
      tags: [upgrades]
      summary: Approve every plan that awaits approval
      description: Answers 409, and approves nothing, if the digest is not the upgrade's present one. Each plan must pass its cluster's rules.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewUpgradeApproval"}
      responses:
        "200": {$ref: "#/components/responses/UpgradeAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/upgrades/{id}/reject:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: rejectUpgrade
      tags: [upgrades]
      summary: Reject an upgrade that has not started
      description: It ends as `cancelled`.
      requestBody: {$ref: "#/components/requestBodies/Comment"}
      responses:
        "200": {$ref: "#/components/responses/UpgradeAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/upgrades/{id}/pause:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: pauseUpgrade
      tags: [upgrades]
      summary: Pause an upgrade
      description: A drain stops after its batch. What EKS has begun goes on to its end.
      requestBody: {$ref: "#/components/requestBodies/Comment"}
      responses:
        "200": {$ref: "#/components/responses/UpgradeAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/upgrades/{id}/resume:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: resumeUpgrade
      tags: [upgrades]
      summary: Resume a paused upgrade
      description: It needs the role requester for all of its clusters.
      requestBody: {$ref: "#/components/requestBodies/Comment"}
      responses:
        "200": {$ref: "#/components/responses/UpgradeAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/upgrades/{id}/retry:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: retryUpgrade
      tags: [upgrades]
      summary: Retry a halted upgrade, or plan a blocked one again
      description: It needs the role requester for all of its clusters.
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/UpgradeRetry"}
      responses:
        "200": {$ref: "#/components/responses/UpgradeAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/upgrades/{id}/cancel:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: cancelUpgrade
      tags: [upgrades]
      summary: Stop an upgrade where it is
      description: Nothing is rolled back. The answer says what is left held or half done.
      requestBody: {$ref: "#/components/requestBodies/Comment"}
      responses:
        "200": {$ref: "#/components/responses/UpgradeAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/upgrades/{id}/abort:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: abortUpgrade
      tags: [upgrades]
      summary: Take an upgrade back
      description: The nodes go back first, then the add-ons, and then the control plane. It needs no further approval for the requests in `abort`.
      requestBody: {$ref: "#/components/requestBodies/Comment"}
      responses:
        "200": {$ref: "#/components/responses/UpgradeAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}

  /v1/audit/heads:
    get:
      operationId: getAuditHeads
      tags: [audit]
      summary: Get the last event of each chain
      description: Kept elsewhere, they show later that a chain was cut short or rewritten.
      responses:
        "200":
          description: The heads of the chains that the caller can read.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/AuditHeads"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/audit/chains/{id}:
    parameters:
      - {name: id, in: path, required: true, description: "A cluster's id, ARN or unambiguous name, or `global`.", schema: {type: string}}
    get:
      operationId: listChainEvents
      tags: [audit]
      summary: List the events of one chain, in order
      description: Use it to copy or verify the history. `GET /v1/audit` can pass over an event that commits while its pages are being read.
      parameters:
        - $ref: "#/components/parameters/PageSize"
        - $ref: "#/components/parameters/PageToken"
      responses:
        "200":
          description: A page of events. It is empty for a chain that the caller cannot read.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/AuditPage"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/audit:
    get:
      operationId: listAuditEvents
      tags: [audit]
      summary: List audit events, oldest first
      parameters:
        - {name: request, in: query, description: Only events of the request with this id., schema: {type: string}}
        - $ref: "#/components/parameters/ClusterFilter"
        - {name: type, in: query, description: Only events of this type., schema: {type: string}, example: resource.write}
        - {name: actor, in: query, description: Only events by the principal of this name., schema: {type: string}}
        - {name: since, in: query, description: Only events at or after this time., schema: {type: string, format: date-time}}
        - {name: until, in: query, description: Only events before this time., schema: {type: string, format: date-time}}
        - $ref: "#/components/parameters/PageSize"
        - $ref: "#/components/parameters/PageToken"
      responses:
        "200":
          description: A page of events.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/AuditPage"}
        default: {$ref: "#/components/responses/ProblemAnswer"}

  /v1/tokens:
    post:
      operationId: createToken
      tags: [tokens]
      summary: Make a token
      description: |
        For admins. The token can never approve a request by the admin who made it. With an identity provider it approves
        nothing, its maker cannot approve what it asks for, and its name cannot be another person's.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewToken"}
      responses:
        "201":
          description: The token, with the one copy of its secret.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/IssuedToken"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
    get:
      operationId: listTokens
      tags: [tokens]
      summary: List tokens, newest first
      description: Admins and auditors see every token and session, and others see their own.
      parameters:
        - $ref: "#/components/parameters/PageSize"
        - $ref: "#/components/parameters/PageToken"
      responses:
        "200":
          description: A page of tokens.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TokenPage"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/tokens/{id}/revoke:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: revokeToken
      tags: [tokens]
      summary: Revoke a token, and every token and session that was made with it
      description: Admins revoke any token, and others revoke their own. `POST /v1/revocations` has a preview.
      responses:
        "200":
          description: The revoked token, with `also_revoked`.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Token"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/tokens/{id}/rotate:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: rotateToken
      tags: [tokens]
      summary: Give an API token a new secret
      description: |
        The old secret stops working, and the tokens that were made with it stay valid. A token can rotate itself. An admin can rotate
        any that they could make, and thereby takes it over.
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TokenRotation"}
      responses:
        "200":
          description: The token, with the one copy of its new secret.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/IssuedToken"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/tokens/{id}/take-over:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: takeOverToken
      tags: [tokens]
      summary: Take over an API token from its maker
      description: For admins. The token then counts as made by the caller, and stays valid if its maker is revoked. Its secret stays.
      responses:
        "200":
          description: The token.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Token"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/revocations:
    post:
      operationId: revoke
      tags: [tokens]
      summary: Revoke a token or a person, or preview what that would revoke
      description: It also revokes every token and session that was made with them. Admins revoke any, and others their own.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewRevocation"}
      responses:
        "200":
          description: What was revoked, or would be.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Revocation"}
        default: {$ref: "#/components/responses/ProblemAnswer"}

  /v1/identities:
    post:
      operationId: linkIdentity
      tags: [identities]
      summary: Say which person an account in CI or in a portal belongs to
      description: For admins. That person cannot approve what the account asks for from then on.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewIdentity"}
      responses:
        "201": {$ref: "#/components/responses/IdentityAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
    get:
      operationId: listIdentities
      tags: [identities]
      summary: List the linked accounts, newest first
      description: For admins and auditors.
      parameters:
        - $ref: "#/components/parameters/PageSize"
        - $ref: "#/components/parameters/PageToken"
      responses:
        "200":
          description: A page of them.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/IdentityPage"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/identities/{id}/unlink:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: unlinkIdentity
      tags: [identities]
      summary: Unlink an account from its person
      description: For admins. The requests that it has made keep their person.
      responses:
        "200": {$ref: "#/components/responses/IdentityAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}

  /v1/webhooks:
    post:
      operationId: createWebhook
      tags: [webhooks]
      summary: Have events sent to a URL
      description: For admins. The URL's host must be one that the operator allows.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewWebhook"}
      responses:
        "201": {$ref: "#/components/responses/IssuedWebhookAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
    get:
      operationId: listWebhooks
      tags: [webhooks]
      summary: List webhooks, newest first
      description: For admins and auditors.
      parameters:
        - $ref: "#/components/parameters/PageSize"
        - $ref: "#/components/parameters/PageToken"
      responses:
        "200":
          description: A page of webhooks.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/WebhookPage"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/webhooks/{id}:
    parameters:
      - $ref: "#/components/parameters/ID"
    get:
      operationId: getWebhook
      tags: [webhooks]
      summary: Get a webhook
      description: For admins and auditors.
      responses:
        "200": {$ref: "#/components/responses/WebhookAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
    patch:
      operationId: updateWebhook
      tags: [webhooks]
      summary: Change a webhook's URL or filters, or turn it off or on
      description: For admins. Giving `url`, or `enabled` as true, makes its pending deliveries due at once.
      parameters:
        - $ref: "#/components/parameters/IfMatch"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/WebhookUpdate"}
      responses:
        "200": {$ref: "#/components/responses/WebhookAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/webhooks/{id}/remove:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: removeWebhook
      tags: [webhooks]
      summary: Remove a webhook and its deliveries
      description: For admins.
      responses:
        "200": {$ref: "#/components/responses/WebhookAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/webhooks/{id}/test:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: testWebhook
      tags: [webhooks]
      summary: Send a webhook the event `webhook.test`
      description: For admins. No filter holds it back, and it is tried once. Answers 409 while the webhook is disabled.
      responses:
        "202": {$ref: "#/components/responses/DeliveryAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/webhooks/{id}/rotate:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: rotateWebhookSecret
      tags: [webhooks]
      summary: Give a webhook a new signing secret
      description: For admins. Both secrets sign until the overlap ends. Answers 409 for Slack, which has none.
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SecretRotation"}
      responses:
        "200": {$ref: "#/components/responses/IssuedWebhookAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/deliveries:
    get:
      operationId: listDeliveries
      tags: [webhooks]
      summary: List deliveries, newest first
      description: For admins and auditors. Each is kept for 30 days after its last attempt.
      parameters:
        - {name: webhook, in: query, description: Only those to the webhook with this id., schema: {type: string}}
        - {name: request, in: query, description: Only those about the request with this id., schema: {type: string}}
        - {name: state, in: query, description: Only this state., schema: {$ref: "#/components/schemas/DeliveryState"}}
        - $ref: "#/components/parameters/PageSize"
        - $ref: "#/components/parameters/PageToken"
      responses:
        "200":
          description: A page of deliveries.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/DeliveryPage"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/deliveries/{id}:
    parameters:
      - $ref: "#/components/parameters/ID"
    get:
      operationId: getDelivery
      tags: [webhooks]
      summary: Get a delivery with its event and attempts
      description: For admins and auditors.
      responses:
        "200": {$ref: "#/components/responses/DeliveryAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}
  /v1/deliveries/{id}/redeliver:
    parameters:
      - $ref: "#/components/parameters/ID"
    post:
      operationId: redeliver
      tags: [webhooks]
      summary: Send a delivery again now
      description: For admins. The event keeps its id, and the retries start over. Answers 409 while the webhook is disabled.
      responses:
        "202": {$ref: "#/components/responses/DeliveryAnswer"}
        default: {$ref: "#/components/responses/ProblemAnswer"}

components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: A token from `fitout token create` or `POST /v1/tokens`, or the OIDC token of a pipeline that the operator has listed.

  parameters:
    ID: {name: id, in: path, required: true, description: The object's id., schema: {type: string}}
    ClusterInPath: {name: id, in: path, required: true, description: "The cluster's id, its ARN or its unambiguous name.", schema: {type: string}}
    EnablementInPath:
      name: id
      in: path
      required: true
      description: The enablement's id, or `CLUSTER/KIND/NAME` with each slash as `%2F`. The name `default` can be left out.
      schema: {type: string}
    OnBehalfOf:
      name: Fitout-On-Behalf-Of
      in: header
      description: The person for whom a portal acts. It applies on every route, and a portal only reads without it.
      schema: {type: string}
    IfMatch:
      name: If-Match
      in: header
      description: |
        The `version` that you read, which is also the `ETag`. For a request, that of its enablement. If there is a later one,
        the answer is 412, and says what has changed.
      schema: {type: string}
    ClusterFilter: {name: cluster, in: query, description: "Only this cluster: an id, an ARN or an unambiguous name.", schema: {type: string}}
    KindFilter: {name: kind, in: query, description: Only this kind., schema: {$ref: "#/components/schemas/Kind"}}
    TeamFilter: {name: team, in: query, description: Only this team's., schema: {type: string}}
    PageSize: {name: page_size, in: query, description: "50 when unset or 0. More than 500 gives 500.", schema: {type: integer, minimum: 0}}
    PageToken: {name: page_token, in: query, description: "The last page's `next_page_token`. The filters must stay the same.", schema: {type: string}}

  requestBodies:
    Comment:
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Comment"}

  responses:
    ProblemAnswer:
      description: The call was refused, or could not be served.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    StatusAnswer:
      description: All is well.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Status"}
    ClusterAnswer:
      description: The cluster.
      headers:
        ETag: {description: Its `version` in quotes., required: true, schema: {type: string}}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Cluster"}
    RequestAnswer:
      description: The request as it now is.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Request"}
    RunsAnswer:
      description: The switch for every run.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Runs"}
    IdentityAnswer:
      description: The linked account.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Identity"}
    WebhookAnswer:
      description: The webhook.
      headers:
        ETag: {description: Its `version` in quotes., required: true, schema: {type: string}}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Webhook"}
    IssuedWebhookAnswer:
      description: The webhook, with its secret, which is never shown again.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/IssuedWebhook"}
    DeliveryAnswer:
      description: The delivery.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Delivery"}
    AssessmentAnswer:
      description: The assessment.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Assessment"}
    RolloutAnswer:
      description: The rollout as it now is.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Rollout"}
    UpgradeAnswer:
      description: The upgrade as it now is.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Upgrade"}
    EnablementAnswer:
      description: The enablement.
      headers:
        ETag: {description: Its `version` in quotes., required: true, schema: {type: string}}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Enablement"}

  # `x-rule` says in words what a `pattern` requires. Validation errors quote it.
  # `x-common` lists the fields of a spec that the UI's form shows first.
  # `x-free-text` marks prose, code or data, which keeps the spaces around it. Every other string is trimmed.
  # `x-allow-empty` marks a field in which "" is a value, where it would otherwise leave the field unset. On an object it marks each field that can be "".
  # `x-iam-json` marks a statement, a list of which may also be given in IAM's own form. That is converted as it is read.
  schemas:
    Status:
      type: object
      required: [status]
      properties:
        status: {type: string, example: ok}

    Problem:
      type: object
      description: An RFC 9457 problem.
      required: [type, title, status, detail, instance]
      properties:
        type:
          type: string
          description: |
            `urn:fitout:problem:` and one of `malformed` (400), `unauthenticated` (401), `forbidden` and
            `self-approval` (403), `not-found` (404), `method-not-allowed` (405), `conflict` and `plan-changed`
            (409), `version-changed` (412), `too-large` (413), `invalid`, `idempotency-key-reused` and `cluster-unreachable` (422),
            `rate-limited` (429), `internal` (500), `unavailable` (503).
          example: urn:fitout:problem:invalid
        title: {type: string}
        status: {type: integer}
        detail: {type: string}
        instance: {type: string, description: The path that was called.}
        errors:
          type: array
          description: Every bad field, up to 100.
          items: {$ref: "#/components/schemas/FieldError"}
    FieldError:
      type: object
      required: [pointer, detail]
      properties:
        pointer: {type: string, description: A JSON Pointer into the body., example: /spec/enable_irsaa}
        detail: {type: string, example: 'unknown field; did you mean "enable_irsa"?'}

    Slug:
      type: string
      pattern: '^[A-Za-z0-9][A-Za-z0-9._-]*$'
      x-rule: letters, digits and . _ -, starting with a letter or digit
      maxLength: 63
    Labels:
      type: object
      description: Your own keys and values.
      maxProperties: 50
      additionalProperties: {type: string, maxLength: 256}
    AssumedRoleARN:
      type: string
      description: The role that Fitout assumes to reach the cluster. When empty, Fitout uses its own credentials.
      pattern: '^(arn:aws[a-z-]*:iam::[0-9]{12}:role/[A-Za-z0-9_+=,.@/-]+)?$'
      x-rule: the ARN of an IAM role
      maxLength: 2048
    ReadRoleARN:
      type: string
      description: A read-only role, which Fitout assumes for everything but runs. When empty, it assumes `role_arn` for all.
      pattern: '^(arn:aws[a-z-]*:iam::[0-9]{12}:role/[A-Za-z0-9_+=,.@/-]+)?$'
      x-rule: the ARN of an IAM role
      maxLength: 2048
    Region:
      type: string
      pattern: '^[a-z]{2,4}(-[a-z]+)+-[0-9]{1,2}$'
      x-rule: an AWS region such as us-west-2
      maxLength: 32
    ExternalID:
      type: string
      description: Sent with `AssumeRole`. It is never shown again.
      pattern: '^([A-Za-z0-9_+=,.@:/-]{2,})?$'
      x-rule: "two or more letters, digits or _ + = , . @ : / -"
      maxLength: 1224
    ProxyURL:
      type: string
      description: |
        An `http`, `https` or `socks5` proxy that leads to the cluster's Kubernetes API, for an endpoint that is private.
        Credentials in it are never shown again.
      maxLength: 2048
    ClusterGrants:
      type: array
      description: What other teams may ask for. The cluster's own team approves it, unless a rule says otherwise.
      maxItems: 200
      items: {$ref: "#/components/schemas/ClusterGrant"}
    ClusterGrant:
      type: object
      additionalProperties: false
      required: [team, kinds]
      properties:
        team: {$ref: "#/components/schemas/Slug"}
        kinds: {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/components/schemas/Kind"}}
        namespaces:
          type: array
          description: For `workload-identity` and `cluster-access`. `*` is all of them.
          maxItems: 200
          items: {type: string, pattern: '^(\*|[a-z0-9]([a-z0-9-]*[a-z0-9])?)$', x-rule: "a namespace, or *", maxLength: 63}
    NewCluster:
      type: object
      additionalProperties: false
      required: [name, region, environment, team]
      properties:
        name:
          type: string
          description: The cluster's name in EKS.
          pattern: '^[A-Za-z0-9][A-Za-z0-9_-]*$'
          x-rule: letters, digits, _ and -, starting with a letter or digit
          maxLength: 100
        region: {$ref: "#/components/schemas/Region"}
        environment: {$ref: "#/components/schemas/Slug"}
        team: {$ref: "#/components/schemas/Slug"}
        role_arn: {$ref: "#/components/schemas/AssumedRoleARN"}
        read_role_arn: {$ref: "#/components/schemas/ReadRoleARN"}
        external_id: {$ref: "#/components/schemas/ExternalID"}
        proxy_url: {$ref: "#/components/schemas/ProxyURL"}
        labels: {$ref: "#/components/schemas/Labels"}
        grants: {$ref: "#/components/schemas/ClusterGrants"}
      example: {name: orders-dev, region: us-west-2, environment: dev, team: orders, role_arn: "arn:aws:iam::123456789012:role/fitout"}
    ClusterUpdate:
      type: object
      x-allow-empty: true
      description: A field that is left out stays as it is. An empty string clears a role, the external id or the proxy.
      additionalProperties: false
      properties:
        environment: {$ref: "#/components/schemas/Slug"}
        team: {$ref: "#/components/schemas/Slug"}
        role_arn: {$ref: "#/components/schemas/AssumedRoleARN"}
        read_role_arn: {$ref: "#/components/schemas/ReadRoleARN"}
        external_id: {$ref: "#/components/schemas/ExternalID"}
        proxy_url: {$ref: "#/components/schemas/ProxyURL"}
        labels: {$ref: "#/components/schemas/Labels"}
        grants: {$ref: "#/components/schemas/ClusterGrants"}
      example: {environment: staging}
    Cluster:
      type: object
      required: [id, name, arn, account_id, region, environment, team, has_external_id, labels, created_at]
      properties:
        id: {type: string, example: clu_5k2mzq7vw3hrtx6bd4na}
        name: {type: string}
        arn: {type: string}
        account_id: {type: string}
        region: {type: string}
        environment: {type: string}
        team: {type: string, description: The team that owns the cluster.}
        kubernetes_version: {type: string, example: "1.34", description: "As of its registration, or its last plan, drift check, assessment or discovery."}
        support: {$ref: "#/components/schemas/Support"}
        role_arn: {type: string}
        read_role_arn: {type: string}
        has_external_id: {type: boolean}
        proxy_url: {type: string, description: "The proxy to its Kubernetes API, without credentials."}
        labels: {$ref: "#/components/schemas/Labels"}
        grants: {$ref: "#/components/schemas/ClusterGrants"}
        version: {type: integer, format: int64, description: "It rises with each change, for `If-Match`."}
        warnings: {type: array, description: "In the answer to a registration or an update, what looks like a mistake.", items: {type: string}}
        created_at: {type: string, format: date-time, description: When it was registered.}
        gone_at: {type: string, format: date-time, description: "When Fitout found that it had been deleted, or recreated under its name."}
    ClusterPage:
      type: object
      required: [items, next_page_token]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Cluster"}}
        next_page_token: {type: string, description: Empty on the last page.}

    Kind:
      type: string
      description: What can be enabled. Only an upgrade asks for `control-plane`, `karpenter-nodes` and `fargate-pods`.
      enum: [karpenter, adot, node-pool, workload-identity, karpenter-pool, cluster-access, addon, control-plane, karpenter-nodes, fargate-pods]
    Spec:
      description: The settings, in the schema of the request's kind. A request replaces the whole spec that was applied before.
      anyOf:
        - $ref: "#/components/schemas/KarpenterSpec"
        - $ref: "#/components/schemas/KarpenterPoolSpec"
        - $ref: "#/components/schemas/NodePoolSpec"
        - $ref: "#/components/schemas/ADOTSpec"
        - $ref: "#/components/schemas/AddonSpec"
        - $ref: "#/components/schemas/WorkloadIdentitySpec"
        - $ref: "#/components/schemas/ClusterAccessSpec"
        - $ref: "#/components/schemas/ControlPlaneSpec"
        - $ref: "#/components/schemas/KarpenterNodesSpec"
        - $ref: "#/components/schemas/FargatePodsSpec"
    Withheld:
      type: array
      x-go-type-skip-optional-pointer: true
      description: |
        The fields that are left out, since they hold free-form text such as a chart's values, and you may neither request
        nor approve the change. Each is a JSON pointer, such as `/spec/install/values` or `/outputs/charts`.
      items: {type: string}
    Outputs:
      description: What the enablement gives its users, in the schema of its kind.
      anyOf:
        - $ref: "#/components/schemas/KarpenterOutputs"
        - $ref: "#/components/schemas/KarpenterPoolOutputs"
        - $ref: "#/components/schemas/NodePoolOutputs"
        - $ref: "#/components/schemas/ADOTOutputs"
        - $ref: "#/components/schemas/AddonOutputs"
        - $ref: "#/components/schemas/WorkloadIdentityOutputs"
        - $ref: "#/components/schemas/ClusterAccessOutputs"
    RequestAction:
      type: string
      description: "`apply` when unset. `release` forgets the enablement, and leaves its resources working."
      enum: [apply, remove, release]
    RequestState:
      type: string
      enum: [planning, blocked, awaiting_approval, queued, applying, paused, failed, succeeded, rejected, superseded, cancelled, expired, aborting, aborted, previewed]
    NewRequest:
      type: object
      additionalProperties: false
      required: [cluster, kind]
      properties:
        cluster: {type: string, description: "An id, an ARN or an unambiguous name.", minLength: 1, maxLength: 256}
        kind: {$ref: "#/components/schemas/Kind"}
        name: {$ref: "#/components/schemas/Slug"}
        action: {$ref: "#/components/schemas/RequestAction"}
        adopt: {type: boolean, description: "Take over what already exists under the spec's names, unless it is another enablement's or another installation's."}
        spec: {$ref: "#/components/schemas/Spec"}
        reason: {type: string, description: "Why, for the approver.", maxLength: 2000, x-free-text: true}
      example: {cluster: orders-dev, kind: karpenter, spec: {karpenter_version: "1.14"}, reason: Scale for the spring sale}
    NewBatch:
      type: object
      additionalProperties: false
      required: [requests]
      properties:
        requests: {type: array, description: "Up to 500, no two for one enablement.", items: {$ref: "#/components/schemas/NewRequest"}}
        preview: {type: boolean, description: "Only plan them. Each ends as `previewed`, cannot be approved, and supersedes nothing."}
        source: {$ref: "#/components/schemas/ClaimedSource"}
      example: {preview: true, requests: [{cluster: orders-dev, kind: adot}]}
    Batch:
      type: object
      required: [items, joined]
      properties:
        items: {type: array, description: In the order in which they were sent., items: {$ref: "#/components/schemas/Request"}}
        joined: {type: array, description: The ids of those that were open already., items: {type: string}}
    WebAddress:
      type: string
      pattern: '^https?://[^\s/@]+(/\S*)?$'
      x-rule: an http or https address without credentials
      maxLength: 500
    ClaimedSource:
      type: object
      description: What a pipeline with a stored token says of itself. It is ignored with an OIDC token, which proves the same.
      additionalProperties: false
      required: [repository]
      properties:
        repository: {$ref: "#/components/schemas/WebAddress"}
        commit: {type: string, maxLength: 100}
        ref: {type: string, maxLength: 300}
        run_url: {$ref: "#/components/schemas/WebAddress"}
        triggered_by: {type: string, maxLength: 256}
    SourceType:
      type: string
      description: "`direct` is the UI, the command line or the API."
      enum: [direct, pipeline, portal]
    Source:
      type: object
      description: Where a request came from.
      required: [type, verified]
      properties:
        type: {$ref: "#/components/schemas/SourceType"}
        name: {type: string, description: The pipeline's or the portal's name in the operator's config.}
        repository: {type: string}
        commit: {type: string}
        ref: {type: string}
        run_url: {type: string}
        triggered_by: {type: string, description: The account's name in CI or in the portal.}
        verified: {type: boolean, description: False where it is only what the caller said.}
    NewIdentity:
      type: object
      additionalProperties: false
      required: [principal, issuer, subject]
      properties:
        principal: {$ref: "#/components/schemas/PrincipalName"}
        issuer: {type: string, description: "A pipeline's issuer, or `portal:` and a portal's name.", minLength: 1, maxLength: 500}
        subject: {type: string, description: "GitHub's `actor_id`, GitLab's `user_id`, or what the portal calls the person.", minLength: 1, maxLength: 256}
      example: {principal: orders-lead@example.com, issuer: "https://token.actions.githubusercontent.com", subject: "4711"}
    Identity:
      type: object
      required: [id, principal, issuer, subject, created_at]
      properties:
        id: {type: string}
        principal: {$ref: "#/components/schemas/Principal"}
        issuer: {type: string}
        subject: {type: string}
        created_at: {type: string, format: date-time}
    IdentityPage:
      type: object
      required: [items, next_page_token]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Identity"}}
        next_page_token: {type: string, description: Empty on the last page.}
    JSONSchema:
      type: object
      description: A JSON Schema that refers to nothing outside itself.
      x-go-type: json.RawMessage
    KindDescription:
      type: object
      required: [name, spec_schema, outputs_schema]
      properties:
        name: {$ref: "#/components/schemas/Kind"}
        spec_schema: {$ref: "#/components/schemas/JSONSchema"}
        outputs_schema: {$ref: "#/components/schemas/JSONSchema"}
    KindList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/KindDescription"}}
    NodeGroup:
      type: object
      required: [name, status, instance_types, ami_type, desired_size, has_launch_template]
      properties:
        name: {type: string}
        pool: {type: string, description: "The `node-pool` enablement that holds it, whose name a request has to use."}
        status: {type: string, example: ACTIVE}
        instance_types: {type: array, items: {type: string}}
        ami_type: {type: string}
        release_version: {type: string}
        desired_size: {type: integer}
        has_launch_template: {type: boolean}
    NodeGroupList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/NodeGroup"}}
    AddonVersion:
      type: object
      required: [version, default]
      properties:
        version: {type: string, example: v0.131.0-eksbuild.1}
        default: {type: boolean}
    AddonVersionList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/AddonVersion"}}
    NewApproval:
      type: object
      additionalProperties: false
      required: [plan_digest]
      properties:
        plan_digest: {type: string, description: The `digest` of the plan that you read., minLength: 1, maxLength: 200}
        comment: {type: string, maxLength: 2000, x-free-text: true}
      example: {plan_digest: "sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"}
    Comment:
      type: object
      additionalProperties: false
      properties:
        comment: {type: string, description: Kept in the audit history., maxLength: 2000, x-free-text: true}
      example: {comment: Wait until the freeze is over}
    Remark:
      type: object
      additionalProperties: false
      required: [comment]
      properties:
        comment: {type: string, pattern: '\S', x-rule: some text, maxLength: 2000, x-free-text: true}
      example: {comment: "Is the wider trust needed?"}
    Reason:
      type: object
      additionalProperties: false
      required: [reason]
      properties:
        reason: {type: string, description: Kept in the audit history., pattern: '\S', x-rule: a reason, maxLength: 2000, x-free-text: true}
      example: {reason: Incident 4711}
    Runs:
      type: object
      required: [paused]
      properties:
        paused: {type: boolean}
        paused_at: {type: string, format: date-time}
        paused_by: {type: string}
        reason: {type: string}
    RuleFacts:
      type: object
      description: "`request`, `cluster`, `requester`, `plan` and `own_roles`."
      x-go-type: json.RawMessage
    Requirement:
      type: object
      description: Approvals that a plan needs, each by another person. One approval counts towards every requirement that it fits.
      required: [approvals, teams, approved_by, met]
      properties:
        rule: {type: string, description: "The rule's name. Where no rule matches there is none, and an admin of any team will do too."}
        approvals: {type: integer}
        teams: {type: array, description: Each approver must belong to one of them., items: {type: string}}
        approved_by: {type: array, items: {type: string}}
        met: {type: boolean}
        candidates: {type: array, description: "Who could still approve, of those known to Fitout. Only a read of the request has them.", items: {type: string}}
    PrincipalName:
      type: string
      description: Who a token is for. Names that differ only in letter case are one principal.
      pattern: '^[A-Za-z0-9][A-Za-z0-9._@+''-]*$'
      x-rule: letters, digits and . _ @ + ' -, starting with a letter or digit
      maxLength: 128
    Principal:
      type: object
      description: A person or a machine. All tokens of one name belong to one principal.
      required: [id, name]
      properties:
        id: {type: string}
        name: {type: string}
    Request:
      type: object
      required: [id, cluster_id, cluster_name, enablement_id, team, kind, name, action, spec, state, requester, source, url, created_at, updated_at]
      properties:
        id: {type: string, example: req_q7vw3hrtx6bd4na5k2mz}
        cluster_id: {type: string}
        cluster_name: {type: string}
        enablement_id: {type: string}
        team: {type: string}
        kind: {$ref: "#/components/schemas/Kind"}
        name: {type: string, description: "The enablement's name. Unless the request gave one, what the spec is about, such as its node group or add-on, or else `default`."}
        action: {$ref: "#/components/schemas/RequestAction"}
        spec: {$ref: "#/components/schemas/Spec"}
        reason: {type: string}
        state: {$ref: "#/components/schemas/RequestState"}
        state_detail: {type: string, description: "Why the request is in this state, or what it waits for."}
        requester: {$ref: "#/components/schemas/Principal"}
        on_behalf_of: {$ref: "#/components/schemas/Principal"}
        source: {$ref: "#/components/schemas/Source"}
        url: {type: string, description: Its page in the UI.}
        preview: {type: boolean, description: "It is only planned, and ends as `previewed`."}
        adopt: {type: boolean}
        rollout_id: {type: string, description: The rollout that made it.}
        upgrade_id: {type: string, description: The upgrade that made it.}
        superseded_by: {type: string, description: The request that has taken its place.}
        requester_team: {type: string, description: "The team for which it was made, which on a shared cluster may not be `team`."}
        plan: {$ref: "#/components/schemas/Plan"}
        approvals:
          type: array
          description: The approvals of the current plan.
          items: {$ref: "#/components/schemas/Approval"}
        requirements: {type: array, description: All must be met before the current plan runs., items: {$ref: "#/components/schemas/Requirement"}}
        approved_by_rules: {type: array, description: The rules by which it needs no person., items: {type: string}}
        window_overridden: {type: boolean}
        outputs: {$ref: "#/components/schemas/Outputs"}
        withheld: {$ref: "#/components/schemas/Withheld"}
        expires_at: {type: string, format: date-time, description: When the plan expires unless it is approved.}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
    RequestPage:
      type: object
      required: [items, next_page_token]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Request"}}
        next_page_token: {type: string, description: Empty on the last page.}
    Approval:
      type: object
      required: [approver, plan_digest, created_at]
      properties:
        approver: {$ref: "#/components/schemas/Principal"}
        plan_digest: {type: string}
        comment: {type: string}
        created_at: {type: string, format: date-time}

    Plan:
      type: object
      required: [digest, risk, steps, findings, access, created_at]
      properties:
        risk: {$ref: "#/components/schemas/Risk"}
        digest: {type: string, description: "Covers what would be written, its effects, the access that it gives, and each warning's code and workload."}
        effects: {type: array, description: Those of all its steps., items: {$ref: "#/components/schemas/Effect"}}
        steps: {type: array, description: Each after the steps that it depends on., items: {$ref: "#/components/schemas/Step"}}
        way_back: {type: array, description: "The rollback: what `abort` would do, where the plan allows it.", items: {$ref: "#/components/schemas/Step"}}
        findings: {type: array, description: The most severe first., items: {$ref: "#/components/schemas/Finding"}}
        access: {type: array, description: The roles whose access changes., items: {$ref: "#/components/schemas/RoleAccess"}}
        created_at: {type: string, format: date-time}
    Risk:
      type: string
      description: "`high` deletes something, restarts nodes or cannot be undone. `low` has only the effects `adds`, `tests` and `metadata`. All else is `medium`."
      enum: [low, medium, high]
    Effect:
      type: string
      description: What a step does, beyond its fields. `undeclared` stands among a plan's effects for a step that has none.
      enum: [irreversible, restarts_nodes, deletes, runs_own_code, widens_access, narrows_access, reconfigures_controller, moves_pods, undeclared, adds, tests, metadata]
    StepAction:
      type: string
      description: |
        `create`, `update`, `replace` and `delete` write to the account. `reference` starts relying on something
        that is already there, `adopt` takes something over, and `release` forgets something without deleting it.
        Those two write only if they have `changes`. `await` waits for something that is in place and not ready.
      enum: [none, create, update, replace, delete, reference, adopt, release, await]
    StepStatus:
      type: string
      enum: [pending, running, waiting, done, failed]
    Ownership:
      type: string
      description: Fitout never writes to or deletes what is only `referenced`.
      enum: [created, adopted, referenced]
    Step:
      type: object
      required: [id, type, name, purpose, action, ownership, depends_on, changes]
      properties:
        id: {type: string, example: sqs.queue/Karpenter-orders-dev-3f9a1c2e}
        type: {type: string, example: sqs.queue}
        name: {type: string}
        purpose: {type: string, example: interruption queue}
        action: {$ref: "#/components/schemas/StepAction"}
        ownership: {$ref: "#/components/schemas/Ownership"}
        effects: {type: array, description: A step that writes and declares none is not taken to be harmless., items: {$ref: "#/components/schemas/Effect"}}
        note: {type: string, description: "Why the action is what it is, where that is not obvious."}
        depends_on: {type: array, items: {type: string}}
        changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
        status: {$ref: "#/components/schemas/StepStatus"}
        status_detail: {type: string, description: "What the step waits for, or why it failed."}
        drain: {$ref: "#/components/schemas/Drain"}
    Drain:
      type: object
      description: How far a step has come in moving pods off nodes. The pods of DaemonSets do not count.
      required: [nodes, pods_moved, pods_left]
      properties:
        nodes: {type: array, items: {$ref: "#/components/schemas/DrainedNode"}}
        pods_moved: {type: integer}
        pods_left: {type: integer}
        returned_to:
          type: array
          description: In a rollback, the old nodes, with the pods that are on them now as `pods_left`.
          items: {$ref: "#/components/schemas/DrainedNode"}
    DrainedNode:
      type: object
      required: [name, state, pods_left]
      properties:
        name: {type: string}
        state: {$ref: "#/components/schemas/NodeState"}
        pods_left: {type: integer}
    NodeState:
      type: string
      enum: [serving, cordoned, draining, drained]
    Change:
      type: object
      description: One field. A side is missing where the field is not set. A document is given as JSON text.
      required: [field]
      properties:
        field: {type: string, example: max_session_duration}
        before: {type: string, example: "3600"}
        after: {type: string, example: "7200"}
        free_form: {type: boolean, description: "The values may hold a secret. Unless you may request or approve the change, each is given as `(withheld)` or `(withheld, and changed)`."}
    Severity:
      type: string
      description: A `blocker` would fail or do harm. A `warning` works only if something else is done.
      enum: [blocker, warning, info]
    Finding:
      type: object
      required: [code, severity, message]
      properties:
        code: {type: string, description: Stable; branch on it., example: name_taken}
        severity: {$ref: "#/components/schemas/Severity"}
        object: {type: string, description: What the finding is about.}
        message: {type: string}
        detail: {type: string, description: "It may quote free-form text, and is only for those who may request or approve the change."}
        remedy: {type: string}
    RequestedPolicy:
      type: object
      required: [name, gained]
      properties:
        name: {type: string, description: "A managed policy's ARN, or the part of the spec that has the statements."}
        gained: {type: array, description: Those of its statements that the role does not have yet., items: {$ref: "#/components/schemas/Grant"}}
    RoleAccess:
      type: object
      description: How one role's access changes, with its policies expanded. A permissions boundary is not applied.
      required: [role, trust_gained, trust_lost, gained, lost]
      properties:
        role: {type: string, description: "The role's ARN, that of a user whose access to the cluster changes, or that of a queue whose policy admits more than AWS's own notices."}
        trust_gained: {type: array, description: "Who will newly be able to assume the role, or to use the queue.", items: {type: string}}
        trust_lost: {type: array, description: Who will no longer be able to assume it., items: {type: string}}
        gained: {type: array, description: Statements that will newly apply., items: {$ref: "#/components/schemas/Grant"}}
        lost: {type: array, description: Statements that will no longer apply., items: {$ref: "#/components/schemas/Grant"}}
        requested:
          type: array
          description: The policies that are new to the role because the spec asks for them. The rest of `gained` is what the kind always gets.
          items: {$ref: "#/components/schemas/RequestedPolicy"}
        detached: {type: array, description: The ARNs of the managed policies that the role loses., items: {type: string}}
        boundary_before: {type: string, description: "The permissions boundary that the role leaves, if it does."}
        boundary_after: {type: string, description: "The permissions boundary that it gets, if it does."}
        passed_or_adopted:
          type: boolean
          description: The plan takes the role over, hands it to something that runs as it, or lets another role assume or pass it.
        held:
          type: array
          description: Statements that already apply and go on applying, where the role is passed or adopted, gains a user or leaves a boundary.
          items: {$ref: "#/components/schemas/Grant"}
    Grant:
      type: object
      description: >-
        Every action on every resource, under all the conditions. `NotAction` and `NotResource` read "everything except".
        Access inside the cluster is an action such as `kubernetes:edit` on `cluster` or `namespace/NAME`, or `kubernetes:member` on `group/NAME`.
      required: [effect, actions, resources, conditions]
      properties:
        effect: {type: string, description: "`Allow` or `Deny`. Losing a `Deny` widens access.", example: Allow}
        actions: {type: array, items: {type: string}, example: ["sqs:ReceiveMessage"]}
        resources: {type: array, items: {type: string}}
        conditions: {type: array, items: {type: string}, example: ["aws:RequestedRegion StringEquals us-west-2"]}

    EnablementState:
      type: string
      description: "`pending` was asked for and never run. `partial` has a run that began and has not succeeded."
      enum: [pending, partial, active, removed, released]
    Enablement:
      type: object
      required: [id, cluster_id, cluster_name, team, kind, name, state, created_at, updated_at]
      properties:
        id: {type: string, example: enb_tx6bd4na5k2mzq7vw3hr}
        cluster_id: {type: string}
        cluster_name: {type: string}
        team: {type: string}
        kind: {$ref: "#/components/schemas/Kind"}
        name: {type: string}
        state: {$ref: "#/components/schemas/EnablementState"}
        spec: {$ref: "#/components/schemas/Spec"}
        outputs: {$ref: "#/components/schemas/Outputs"}
        resources: {type: array, items: {$ref: "#/components/schemas/Resource"}}
        drift: {$ref: "#/components/schemas/Drift"}
        unfinished: {$ref: "#/components/schemas/Unfinished"}
        managed_from: {$ref: "#/components/schemas/Source"}
        withheld: {$ref: "#/components/schemas/Withheld"}
        version: {type: integer, format: int64, description: "It rises with each request for another spec, and when that is applied, for `If-Match`."}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
    Unfinished:
      type: object
      description: >-
        What a run has left half done: the resources that it has changed, and such things as cordoned nodes. It stays until a request for the enablement succeeds or is aborted.
      required: [request_id, left, remedy]
      properties:
        request_id: {type: string, description: The request whose run left it.}
        left: {type: string, description: "What is left, as of when that run stopped."}
        remedy: {type: string, description: "How to finish, or to roll back."}
    EnablementPage:
      type: object
      required: [items, next_page_token]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Enablement"}}
        next_page_token: {type: string, description: Empty on the last page.}
    Resource:
      type: object
      required: [id, type, name, purpose, ownership]
      properties:
        id: {type: string, description: The id of its step in a plan.}
        type: {type: string}
        name: {type: string}
        purpose: {type: string}
        ownership: {$ref: "#/components/schemas/Ownership"}
    DriftState:
      type: string
      description: "`unknown` means that the check could not run; the findings say why."
      enum: [in_sync, drifted, unknown]
    Drift:
      type: object
      required: [state, checked_at, steps, findings]
      properties:
        state: {$ref: "#/components/schemas/DriftState"}
        checked_at: {type: string, format: date-time}
        since: {type: string, format: date-time, description: When a check first found it drifted. It stays while later checks cannot run.}
        steps: {type: array, description: What applying the same spec again would change., items: {$ref: "#/components/schemas/Step"}}
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
        repair: {$ref: "#/components/schemas/NewRequest"}

    NewDiscovery:
      type: object
      additionalProperties: false
      required: [accounts, regions, team, environment]
      properties:
        accounts: {type: array, minItems: 1, maxItems: 200, items: {$ref: "#/components/schemas/AccountAccess"}}
        regions: {type: array, minItems: 1, maxItems: 40, uniqueItems: true, items: {$ref: "#/components/schemas/Region"}}
        team: {$ref: "#/components/schemas/Slug"}
        environment: {$ref: "#/components/schemas/Slug"}
        team_tag: {type: string, description: "The EKS tag that names a cluster's team. `team` is for those without it.", maxLength: 128}
        environment_tag: {type: string, description: The same for the environment., maxLength: 128}
        label_tags: {type: array, description: The EKS tags that become labels., maxItems: 50, items: {type: string, minLength: 1, maxLength: 128}}
        dry_run: {type: boolean, description: Only say what would be registered.}
      example:
        accounts: [{role_arn: "arn:aws:iam::123456789012:role/fitout"}]
        regions: [us-west-2, eu-central-1]
        team: platform
        environment: prod
        team_tag: Team
    AccountAccess:
      type: object
      description: How Fitout accesses one account. With no role it is Fitout's own.
      additionalProperties: false
      properties:
        role_arn: {$ref: "#/components/schemas/AssumedRoleARN"}
        read_role_arn: {$ref: "#/components/schemas/ReadRoleARN"}
        external_id: {$ref: "#/components/schemas/ExternalID"}
    Discovery:
      type: object
      required: [clusters, failures]
      properties:
        clusters: {type: array, items: {$ref: "#/components/schemas/DiscoveredCluster"}}
        failures: {type: array, items: {$ref: "#/components/schemas/DiscoveryFailure"}}
    DiscoveryOutcome:
      type: string
      description: |
        `new` is now registered, or on a dry run would be. `recreated` is the same, under the name of an earlier cluster. `known` was registered
        before, and is left as it was. `gone` was registered, and is no longer there. `skipped` cannot be registered, and `detail` says why.
      enum: [new, recreated, known, gone, skipped]
    DiscoveredCluster:
      type: object
      required: [name, account_id, region, outcome]
      properties:
        name: {type: string}
        account_id: {type: string}
        region: {type: string}
        outcome: {$ref: "#/components/schemas/DiscoveryOutcome"}
        detail: {type: string}
        id: {type: string, description: That of its registration.}
        team: {type: string}
        environment: {type: string}
    DiscoveryFailure:
      type: object
      required: [region, message]
      properties:
        role_arn: {type: string}
        region: {type: string}
        message: {type: string, description: "What failed, and what to do."}
    AssessmentState:
      type: string
      description: "`incomplete` means that a check could not run, whatever the others found."
      enum: [clean, findings, incomplete]
    Assessment:
      type: object
      required: [cluster_id, cluster_name, team, environment, state, checked_at, findings]
      properties:
        cluster_id: {type: string}
        cluster_name: {type: string}
        team: {type: string}
        environment: {type: string}
        state: {$ref: "#/components/schemas/AssessmentState"}
        checked_at: {type: string, format: date-time}
        findings: {type: array, items: {$ref: "#/components/schemas/Advice"}}
    Advice:
      type: object
      description: A finding, with the request that fixes it if one can. Send that to `POST /v1/requests` as it is.
      required: [code, severity, message]
      properties:
        code: {type: string, description: Stable; branch on it.}
        severity: {$ref: "#/components/schemas/Severity"}
        object: {type: string}
        message: {type: string}
        remedy: {type: string}
        withheld: {$ref: "#/components/schemas/Withheld"}
        optional: {type: boolean, x-go-type-skip-optional-pointer: true, description: "Nothing is wrong. It only offers a request that you may want, and the cluster can be `clean`."}
        request: {$ref: "#/components/schemas/NewRequest"}
    AssessmentPage:
      type: object
      required: [items, next_page_token]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Assessment"}}
        next_page_token: {type: string, description: Empty on the last page.}
    Patterns:
      type: array
      minItems: 1
      maxItems: 1000
      items: {type: string, pattern: '^[A-Za-z0-9*._-]+$', x-rule: "a name, in which * stands for anything", maxLength: 100}
    Selector:
      type: object
      description: |
        A cluster matches if it fits every field that is given, and any one entry of each list. `*` in an entry stands for anything, so
        `{names: ["*"]}` is every cluster. One that is gone never matches.
      additionalProperties: false
      minProperties: 1
      properties:
        names: {$ref: "#/components/schemas/Patterns"}
        except: {$ref: "#/components/schemas/Patterns"}
        environments: {$ref: "#/components/schemas/Patterns"}
        teams: {$ref: "#/components/schemas/Patterns"}
        regions: {$ref: "#/components/schemas/Patterns"}
        accounts: {$ref: "#/components/schemas/Patterns"}
        labels: {type: object, description: It must have them all., minProperties: 1, maxProperties: 50, additionalProperties: {type: string, maxLength: 256}}
      example: {environments: [dev, staging], except: ["legacy-*"]}
    SweepCheck:
      type: string
      enum: [drift, assessment]
    NewSweep:
      type: object
      additionalProperties: false
      required: [check, selector]
      properties:
        check: {$ref: "#/components/schemas/SweepCheck"}
        selector: {$ref: "#/components/schemas/Selector"}
      example: {check: drift, selector: {names: ["*"]}}
    Sweep:
      type: object
      required: [started_at, subjects]
      properties:
        started_at: {type: string, format: date-time, description: A subject is done once its `checked_at` is later than this.}
        subjects: {type: array, description: The ids of the enablements or the clusters., items: {type: string}}

    Patch:
      type: object
      description: A JSON merge patch (RFC 7386) for each enablement's spec. `null` unsets a field. Where there is no enablement, it is the whole spec.
      x-go-type: json.RawMessage
    KubernetesVersion:
      type: string
      description: A minor version of Kubernetes, in quotes.
      pattern: '^1\.[0-9]{2}$'
      x-rule: a minor version such as "1.34"
      example: "1.34"
    Support:
      type: object
      description: Where a Kubernetes version stands with EKS. It is missing until Fitout has read that.
      required: [status]
      properties:
        status: {$ref: "#/components/schemas/SupportStatus"}
        standard_ends_at: {type: string, format: date-time}
        extended_ends_at: {type: string, format: date-time}
        auto_upgrades: {type: boolean, x-go-type-skip-optional-pointer: true, description: "The cluster's upgrade policy is `STANDARD`, so AWS upgrades it when standard support ends."}
        extra_monthly_usd: {type: integer, description: "What extended support adds now to a month of 730 hours, at AWS's list price. It is missing where it adds something outside the partition `aws`, whose price alone is known."}
    SupportStatus:
      type: string
      enum: [standard, extended, unsupported]
    FleetSupport:
      type: object
      required: [extra_monthly_usd, versions, timeline, unknown]
      properties:
        extra_monthly_usd: {type: integer, description: What extended support adds now for all of the clusters.}
        versions: {type: array, description: The oldest first., items: {$ref: "#/components/schemas/VersionSupport"}}
        timeline: {type: array, description: "What happens if no cluster is upgraded, the soonest first.", items: {$ref: "#/components/schemas/SupportDeadline"}}
        unknown: {type: array, description: The names of the clusters whose version or dates Fitout has not read., items: {type: string}}
        unpriced: {type: array, description: "The names of the clusters that the totals leave out, since the price in their partition is not known.", items: {type: string}}
    VersionSupport:
      type: object
      description: Its `support` has the cost of all of its clusters.
      required: [version, clusters, support]
      properties:
        version: {type: string}
        clusters: {type: array, description: Their names., items: {type: string}}
        support: {$ref: "#/components/schemas/Support"}
    SupportDeadline:
      type: object
      required: [at, version, ends, clusters, extra_monthly_usd]
      properties:
        at: {type: string, format: date-time}
        version: {type: string}
        ends: {$ref: "#/components/schemas/SupportStatus"}
        auto_upgrades: {type: boolean, x-go-type-skip-optional-pointer: true, description: AWS upgrades these control planes from then on.}
        clusters: {type: array, description: Their names., items: {type: string}}
        extra_monthly_usd: {type: integer, description: The fleet's total from then on.}
    NewUpgradeCheck:
      type: object
      additionalProperties: false
      properties:
        to: {$ref: "#/components/schemas/KubernetesVersion"}
        rollback: {type: boolean, description: Check the way back to the minor before.}
        images: {type: object, description: "For each node group or Karpenter pool with a custom image, by its name, the image for the new version.", maxProperties: 100, additionalProperties: {type: string, pattern: '^ami-[0-9a-f]{8,17}$', x-rule: "an image's id, such as ami-0abcdef1234567890"}}
      example: {to: "1.34"}
    UpgradeCheck:
      type: object
      required: [cluster_id, cluster_name, environment, from, to, state, checked_at, findings]
      properties:
        cluster_id: {type: string}
        cluster_name: {type: string}
        environment: {type: string}
        from: {type: string}
        to: {type: string, description: "The next minor, unless the check named one."}
        state: {$ref: "#/components/schemas/UpgradeCheckState"}
        checked_at: {type: string, format: date-time}
        findings: {type: array, items: {$ref: "#/components/schemas/Advice"}}
    UpgradeCheckState:
      type: string
      description: "`ready` has no blocker and no warning, so every check ran."
      enum: [ready, warnings, blocked]
    NewUpgrade:
      type: object
      description: It has either `cluster` or `selector`.
      additionalProperties: false
      required: [to]
      properties:
        cluster: {type: string, description: "An id, an ARN or an unambiguous name.", minLength: 1, maxLength: 256}
        selector: {$ref: "#/components/schemas/Selector"}
        to: {$ref: "#/components/schemas/KubernetesVersion"}
        adopt: {type: boolean, description: "Take over, unchanged, what has to change and is not Fitout's. Otherwise the upgrade waits for its owner."}
        soak: {type: string, description: "How long the new control plane runs with the old nodes. `30m` when unset.", maxLength: 20}
        preview: {type: boolean, description: Only plan it.}
        rollback: {type: boolean, description: "Go back to `to`, the minor before, while EKS allows that."}
        alarms: {type: array, description: "CloudWatch alarms that halt it at a gate, and during the soak.", maxItems: 100, uniqueItems: true, items: {type: string, minLength: 1, maxLength: 255}}
        images: {type: object, description: "For each node group or Karpenter pool with a custom image, by its name, the image for the new version.", maxProperties: 100, additionalProperties: {type: string, pattern: '^ami-[0-9a-f]{8,17}$', x-rule: "an image's id, such as ami-0abcdef1234567890"}}
        waivers: {type: array, maxItems: 200, items: {$ref: "#/components/schemas/Waiver"}, description: "Blockers to accept, each by its `code` and `object`, with a `reason` for the approver."}
        waves:
          type: array
          description: For a selector. A last wave takes whatever these leave. When unset they are one cluster, then a quarter of all.
          maxItems: 50
          items: {$ref: "#/components/schemas/Wave"}
        concurrency: {type: integer, description: How many clusters of a wave are upgraded at once. 5 when unset., minimum: 1, maximum: 100}
        reason: {type: string, description: "Why, for the approver.", maxLength: 2000, x-free-text: true}
      example: {cluster: orders-dev, to: "1.34", adopt: true, soak: 1h, reason: Standard support ends}
    NewUpgradeApproval:
      type: object
      additionalProperties: false
      required: [digest]
      properties:
        digest: {type: string, description: The `digest` of the upgrade as you read it., minLength: 1, maxLength: 200}
        comment: {type: string, maxLength: 2000, x-free-text: true}
      example: {digest: "sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"}
    UpgradeRetry:
      type: object
      additionalProperties: false
      properties:
        comment: {type: string, description: Kept in the audit history., maxLength: 2000, x-free-text: true}
        skip_check: {type: boolean, description: "Where a health gate has halted it, go on past that gate."}
      example: {comment: The budget allows an eviction now}
    UpgradeState:
      type: string
      description: "`paused` is by a person. `halted` is by a failure, a gate, or a plan that its preview does not cover."
      enum: [planning, blocked, previewed, awaiting_approval, running, paused, halted, succeeded, cancelled, aborting, aborted]
    Upgrade:
      type: object
      required: [id, url, to, soak, state, digest, clusters, stages, findings, wave, wave_count, requester, created_at, updated_at]
      properties:
        id: {type: string, example: upg_zq7vw3hrtx6bd4na5k2m}
        url: {type: string, description: Its page in the UI.}
        to: {type: string}
        selector: {$ref: "#/components/schemas/Selector"}
        adopt: {type: boolean, x-go-type-skip-optional-pointer: true}
        rollback: {type: boolean, x-go-type-skip-optional-pointer: true}
        preview: {type: boolean, x-go-type-skip-optional-pointer: true}
        soak: {type: string}
        alarms: {type: array, items: {type: string}}
        reason: {type: string}
        state: {$ref: "#/components/schemas/UpgradeState"}
        state_detail: {type: string, description: "Why it is in this state, or what it waits for."}
        digest: {type: string, description: "Covers every stage's plans, the warnings, and `abort`. It is empty while the upgrade is being planned."}
        risk: {$ref: "#/components/schemas/Risk"}
        requirements: {type: array, description: Given while a plan awaits approval., items: {$ref: "#/components/schemas/Requirement"}}
        wave: {type: integer, description: "The wave under way, from 1. It is 0 before the start."}
        wave_count: {type: integer}
        clusters: {type: array, description: By wave., items: {$ref: "#/components/schemas/UpgradeCluster"}}
        stages: {type: array, description: "By cluster, in the order in which they run. Those of an abort follow.", items: {$ref: "#/components/schemas/UpgradeStage"}}
        findings: {type: array, description: "Those of the preflight and of every stage, the most severe first.", items: {$ref: "#/components/schemas/UpgradeFinding"}}
        abort: {type: array, description: The requests that an abort may make. They are approved with the upgrade., items: {$ref: "#/components/schemas/NewRequest"}}
        skipped: {type: array, items: {$ref: "#/components/schemas/SkippedCluster"}}
        hidden: {type: integer, description: "How many of its clusters are other teams'. With any, `selector` is left out."}
        requester: {$ref: "#/components/schemas/Principal"}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
    UpgradeCluster:
      type: object
      required: [id, name, environment, from, wave]
      properties:
        id: {type: string}
        name: {type: string}
        environment: {type: string}
        from: {type: string, description: Its version before.}
        wave: {type: integer}
        rollback_until: {type: string, format: date-time, description: "When EKS's rollback ends. It is given once the control plane has moved, where there is one."}
        rollback_detail: {type: string, description: "What a rollback would take now, or why there is none."}
        holds: {type: array, description: "What the upgrade holds back on it now, each in a sentence.", items: {type: string}}
    UpgradeStage:
      type: object
      required: [name, title, cluster_id, cluster_name, state, requests]
      properties:
        name: {$ref: "#/components/schemas/StageName"}
        title: {type: string}
        cluster_id: {type: string}
        cluster_name: {type: string}
        aborts: {type: boolean, x-go-type-skip-optional-pointer: true, description: It is a stage of the abort.}
        state: {$ref: "#/components/schemas/StageState"}
        state_detail: {type: string}
        soak_ends_at: {type: string, format: date-time}
        requests: {type: array, items: {$ref: "#/components/schemas/StageRequest"}}
        waits_for: {type: array, description: "What others have to change before it ends, each in a sentence.", items: {type: string}}
    StageName:
      type: string
      enum: [adopt, catch_up, prepare, hold, control_plane, soak, addons, node_groups, karpenter_nodes, fargate, lift_hold]
    StageState:
      type: string
      description: "`waiting` is for a gate, a window or an owner. A stage that the upgrade ended before is `skipped`."
      enum: [pending, running, waiting, halted, succeeded, skipped]
    StageRequest:
      type: object
      required: [id, kind, name, state, changes]
      properties:
        id: {type: string, description: "The request with its plan: the preview, until its turn has come."}
        preview_id: {type: string, description: "The preview that was approved, once its turn has come."}
        kind: {$ref: "#/components/schemas/Kind"}
        name: {type: string, description: The enablement's.}
        state: {$ref: "#/components/schemas/RequestState"}
        state_detail: {type: string}
        plan_digest: {type: string}
        risk: {$ref: "#/components/schemas/Risk"}
        changes: {type: array, description: 'Each step that does something, such as "update add-on".', items: {type: string}}
        differences: {type: array, description: "What its plan has and its preview had not, where it waits for a person.", items: {type: string}}
    UpgradeFinding:
      type: object
      required: [code, severity, message, cluster_name]
      properties:
        code: {type: string, description: Stable; branch on it.}
        severity: {$ref: "#/components/schemas/Severity"}
        object: {type: string}
        message: {type: string}
        remedy: {type: string}
        cluster_name: {type: string}
        stage: {$ref: "#/components/schemas/StageName"}
        request: {$ref: "#/components/schemas/NewRequest"}
    UpgradePage:
      type: object
      required: [items, next_page_token]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Upgrade"}}
        next_page_token: {type: string, description: Empty on the last page.}
    EventUpgrade:
      type: object
      required: [id, url, to, state, requester]
      properties:
        id: {type: string}
        url: {type: string}
        to: {type: string}
        rollback: {type: boolean, x-go-type-skip-optional-pointer: true}
        state: {$ref: "#/components/schemas/UpgradeState"}
        state_detail: {type: string}
        requester: {$ref: "#/components/schemas/Principal"}
    ControlPlaneSpec:
      type: object
      description: The control plane's move to a version.
      additionalProperties: false
      required: [version]
      properties:
        version: {$ref: "#/components/schemas/KubernetesVersion"}
        rollback: {type: boolean, description: It may go down.}
        force: {type: boolean, description: Have EKS go on whatever its insights say.}
        waivers: {type: array, maxItems: 200, items: {$ref: "#/components/schemas/Waiver"}, description: "Blockers to accept, each by its `code` and `object`, with a `reason` for the approver."}
    KarpenterNodesSpec:
      type: object
      description: The hold on Karpenter, and the move of its nodes to a version.
      additionalProperties: false
      required: [step, version]
      properties:
        step: {$ref: "#/components/schemas/KarpenterNodesStep"}
        version: {$ref: "#/components/schemas/KubernetesVersion"}
        alarms: {type: array, description: "CloudWatch alarms that pause the run when they fire.", maxItems: 100, uniqueItems: true, items: {type: string, minLength: 1, maxLength: 255}}
        waivers: {type: array, maxItems: 200, items: {$ref: "#/components/schemas/Waiver"}, description: "Blockers to accept, each by its `code` and `object`, with a `reason` for the approver."}
    KarpenterNodesStep:
      type: string
      description: "`hold` stops drift, and keeps new nodes on the version. `replace` brings every node to it. `lift` ends the hold."
      enum: [hold, replace, lift]
    FargatePodsSpec:
      type: object
      description: The restart of the Fargate pods whose kubelets have another version.
      additionalProperties: false
      required: [version]
      properties:
        version: {$ref: "#/components/schemas/KubernetesVersion"}
        alarms: {type: array, description: "CloudWatch alarms that pause the run when they fire.", maxItems: 100, uniqueItems: true, items: {type: string, minLength: 1, maxLength: 255}}
        waivers: {type: array, maxItems: 200, items: {$ref: "#/components/schemas/Waiver"}, description: "Blockers to accept, each by its `code` and `object`, with a `reason` for the approver."}
    Wave:
      type: object
      description: It takes, from the requests that no earlier wave has, those whose clusters match, up to its size or its percentage of all.
      additionalProperties: false
      minProperties: 1
      properties:
        selector: {$ref: "#/components/schemas/Selector"}
        size: {type: integer, minimum: 1, maximum: 1000}
        percent: {type: integer, minimum: 1, maximum: 100}
    NewRollout:
      type: object
      additionalProperties: false
      required: [kind, selector, patch]
      properties:
        kind: {$ref: "#/components/schemas/Kind"}
        name:
          type: string
          description: The enablement's name on each cluster, which follows from the patch when unset. `*` is every enablement of the kind.
          pattern: '^(\*|[A-Za-z0-9][A-Za-z0-9._-]*)$'
          x-rule: "an enablement's name, or *"
          maxLength: 63
        selector: {$ref: "#/components/schemas/Selector"}
        patch: {$ref: "#/components/schemas/Patch"}
        create: {type: boolean, description: "Also enable it on clusters that do not have it. Otherwise they are skipped."}
        waves:
          type: array
          description: A last wave takes whatever these leave. When unset they are one request, then a quarter of all.
          maxItems: 50
          items: {$ref: "#/components/schemas/Wave"}
        concurrency: {type: integer, description: How many requests run at once. 5 when unset., minimum: 1, maximum: 100}
        soak: {type: string, description: "How long to wait after each wave but the last, which is then checked for drift. `10m` when unset, and `0s` for neither.", maxLength: 20}
        reason: {type: string, description: "Why, for the approver.", maxLength: 2000, x-free-text: true}
      example: {kind: karpenter, selector: {environments: [dev, prod]}, patch: {karpenter_version: "1.14"}, waves: [{selector: {environments: [dev]}}, {size: 1}]}
    RolloutState:
      type: string
      description: "`paused` is by a person. `halted` is by a failure, or anything else that needs attention."
      enum: [planning, awaiting_approval, running, paused, halted, succeeded, cancelled]
    Rollout:
      type: object
      required: [id, url, kind, name, patch, concurrency, soak, state, wave, wave_count, counts, requester, created_at, updated_at]
      properties:
        id: {type: string, example: rol_zq7vw3hrtx6bd4na5k2m}
        url: {type: string, description: Its page in the UI.}
        kind: {$ref: "#/components/schemas/Kind"}
        name: {type: string}
        selector: {$ref: "#/components/schemas/Selector"}
        patch: {$ref: "#/components/schemas/Patch"}
        withheld: {$ref: "#/components/schemas/Withheld"}
        concurrency: {type: integer}
        soak: {type: string}
        reason: {type: string}
        state: {$ref: "#/components/schemas/RolloutState"}
        state_detail: {type: string, description: "Why it is in this state, or what it waits for."}
        wave: {type: integer, description: "The wave under way, from 1. It is 0 before the start."}
        wave_count: {type: integer, description: It is 0 until every request is planned.}
        soak_ends_at: {type: string, format: date-time}
        counts: {type: object, description: How many of its requests are in each state., additionalProperties: {type: integer}}
        digest: {type: string, description: Covers the `plan_digest` of every one of `requests`.}
        whole_digest: {type: string, description: "The `digest` of someone who sees all of its requests. It is given where some are hidden."}
        skipped_checks: {type: array, description: The waves whose drift check failed and was skipped., items: {type: integer}}
        requests: {type: array, description: By wave., items: {$ref: "#/components/schemas/RolloutRequest"}}
        groups: {type: array, description: "The groups of similar plans: the blocked first, then from the rarest to the most common.", items: {$ref: "#/components/schemas/PlanGroup"}}
        skipped: {type: array, items: {$ref: "#/components/schemas/SkippedCluster"}}
        hidden: {type: integer, description: "How many of its requests are other teams'. With any, `selector` is left out."}
        requester: {$ref: "#/components/schemas/Principal"}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
    RolloutRequest:
      type: object
      required: [id, cluster_id, cluster_name, environment, name, wave, state]
      properties:
        id: {type: string}
        cluster_id: {type: string}
        cluster_name: {type: string}
        environment: {type: string}
        name: {type: string, description: The enablement's.}
        wave: {type: integer, description: "0 until every request is planned, and for one with nothing to change."}
        state: {$ref: "#/components/schemas/RequestState"}
        state_detail: {type: string}
        plan_digest: {type: string}
        requirements: {type: array, description: Given while it awaits approval., items: {$ref: "#/components/schemas/Requirement"}}
        unfinished: {$ref: "#/components/schemas/Unfinished"}
    PlanGroup:
      type: object
      description: Plans that are the same but for the names, account, region and network of their clusters. Any one of them shows all.
      required: [request_ids, risk, blocked, changes, findings]
      properties:
        request_ids: {type: array, x-go-name: RequestIDs, items: {type: string}}
        risk: {$ref: "#/components/schemas/Risk"}
        blocked: {type: boolean}
        changes: {type: array, description: 'Each step that does something, such as "update controller policy".', items: {type: string}}
        findings: {type: array, description: The codes of the blockers and the warnings., items: {type: string}}
    SkippedCluster:
      type: object
      description: It matched the selector, and got no request.
      required: [cluster_id, cluster_name, reason]
      properties:
        cluster_id: {type: string}
        cluster_name: {type: string}
        reason: {type: string}
    RolloutPage:
      type: object
      required: [items, next_page_token]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Rollout"}}
        next_page_token: {type: string, description: Empty on the last page.}
    NewRolloutApproval:
      type: object
      additionalProperties: false
      required: [plans]
      properties:
        plans:
          type: object
          description: The `plan_digest` that you read, by the id of its request.
          minProperties: 1
          maxProperties: 1000
          additionalProperties: {type: string, minLength: 1, maxLength: 200}
        comment: {type: string, maxLength: 2000, x-free-text: true}
      example: {plans: {req_q7vw3hrtx6bd4na5k2mz: "sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"}}
    RolloutApproval:
      type: object
      required: [approved, refused, rollout]
      properties:
        approved: {type: array, description: The ids of the requests., items: {type: string}}
        refused: {type: object, description: "Why not, by the id of the request.", additionalProperties: {type: string}}
        rollout: {$ref: "#/components/schemas/Rollout"}
    RolloutRetry:
      type: object
      additionalProperties: false
      properties:
        comment: {type: string, description: Kept in the audit history., maxLength: 2000, x-free-text: true}
        skip_check: {type: boolean, description: "Where the drift check after a soak has halted it, continue to the next wave without another."}
      example: {comment: The quota has been raised}

    AuditEvent:
      type: object
      required: [id, time, type, actor, details, chain, sequence, hash_version, previous_hash, hash]
      properties:
        id: {type: integer, format: int64}
        time: {type: string, format: date-time}
        type: {type: string, example: request.approved}
        actor: {$ref: "#/components/schemas/Principal"}
        token_id: {type: string, description: The token that the actor used.}
        team: {type: string, description: The team that may read the event. Without one it is for admins.}
        cluster_id: {type: string}
        cluster_name: {type: string, description: Given in lists and exports. It is no part of the hash.}
        request_id: {type: string}
        details:
          type: object
          description: Facts that depend on the type.
          additionalProperties: {type: string}
          example: {operation: "iam:CreateRole", outcome: succeeded, aws_request_id: 7a62c49f-347e-4fc4-9331-6e8eEXAMPLE}
        chain: {type: string, description: "A cluster's id, or `global`."}
        sequence: {type: integer, format: int64, description: "The event's place in its chain, from 1."}
        hash_version: {type: integer}
        previous_hash: {type: string, description: Empty for the first event of a chain.}
        hash: {type: string}
    AuditHeads:
      type: object
      required: [time, heads]
      properties:
        time: {type: string, format: date-time}
        heads: {type: array, items: {$ref: "#/components/schemas/ChainHead"}}
    ChainHead:
      type: object
      required: [chain, sequence, hash]
      properties:
        chain: {type: string}
        sequence: {type: integer, format: int64}
        hash: {type: string}
    Evidence:
      type: object
      required: [exported_at, request, cluster, plans, writes, events, events_pruned]
      properties:
        exported_at: {type: string, format: date-time}
        request: {$ref: "#/components/schemas/Request"}
        cluster: {$ref: "#/components/schemas/EventCluster"}
        plans: {type: array, description: The oldest first., items: {$ref: "#/components/schemas/PlanEvidence"}}
        writes: {type: array, description: "Every attempt, the oldest first.", items: {$ref: "#/components/schemas/WriteEvidence"}}
        events: {type: array, description: "Its audit events, with their hashes.", items: {$ref: "#/components/schemas/AuditEvent"}}
        events_pruned: {type: boolean, description: "Retention has deleted some or all of its events, so `events` and `writes` are not whole."}
    PlanEvidence:
      type: object
      required: [plan, rules, approvals]
      properties:
        plan: {$ref: "#/components/schemas/Plan"}
        rules: {type: array, description: Those that applied when it was last evaluated., items: {$ref: "#/components/schemas/RuleEvidence"}}
        approvals: {type: array, description: "Those that count. `events` also has any that were voided.", items: {$ref: "#/components/schemas/ApprovalEvidence"}}
    RuleEvidence:
      type: object
      required: [approvals, teams]
      properties:
        name: {type: string, description: "There is none where no rule matched, and the default applied."}
        when: {type: string, description: Its expression as it was then.}
        approvals: {type: integer, description: It is 0 for a rule that approves by itself.}
        teams: {type: array, items: {type: string}}
    ApprovalEvidence:
      type: object
      required: [approver, teams, token_id, created_at]
      properties:
        approver: {$ref: "#/components/schemas/Principal"}
        teams: {type: array, description: The approver's roles at the time., items: {$ref: "#/components/schemas/Membership"}}
        token_id: {type: string}
        comment: {type: string}
        created_at: {type: string, format: date-time}
    Membership:
      type: object
      required: [team, role]
      properties:
        team: {type: string}
        role: {$ref: "#/components/schemas/Role"}
    WriteEvidence:
      type: object
      required: [time, event_id, resource, operation, outcome]
      properties:
        time: {type: string, format: date-time}
        event_id: {type: integer, format: int64}
        resource: {type: string}
        operation: {type: string, example: "iam:CreateRole"}
        target: {type: string}
        outcome: {type: string, description: "`succeeded`, `refused` or `unknown`. One that was unknown is listed again as `landed` once its effect is seen."}
        call_id: {type: string, description: "AWS's request id, which CloudTrail has too, or the id in Kubernetes' audit log."}
        error: {type: string}
    AuditPage:
      type: object
      required: [items, next_page_token]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/AuditEvent"}}
        next_page_token: {type: string, description: Empty on the last page.}

    Role:
      type: string
      description: Of the first four, each includes those before it. An admin acts in every team. An auditor reads in every team, and changes nothing.
      enum: [viewer, requester, approver, admin, auditor]
    TokenKind:
      type: string
      description: A `session` is a browser's. A `personal` token is one that someone has made there, for the command line.
      enum: [api, session, personal]
    NewToken:
      type: object
      additionalProperties: false
      required: [name, role, team]
      properties:
        name: {$ref: "#/components/schemas/PrincipalName"}
        role: {$ref: "#/components/schemas/Role"}
        team: {$ref: "#/components/schemas/Slug"}
        expires_in: {type: string, description: "A duration such as `12h` or `30d`, up to `366d`; `90d` when unset.", maxLength: 32}
      example: {name: orders-pipeline, role: requester, team: orders, expires_in: 30d}
    Token:
      type: object
      required: [id, kind, principal, role, team, created_at, expires_at]
      properties:
        kind: {$ref: "#/components/schemas/TokenKind"}
        id: {type: string, example: tok_4na5k2mzq7vw3hrtx6bd}
        principal: {$ref: "#/components/schemas/Principal"}
        role: {$ref: "#/components/schemas/Role"}
        team: {type: string}
        rights: {type: array, description: "What it can do now, which the identity provider's groups or the config may have changed. It is missing where there is nothing.", items: {$ref: "#/components/schemas/Membership"}}
        approves: {type: boolean, description: Its approvals count.}
        made_by: {$ref: "#/components/schemas/Principal"}
        made_with: {type: string, description: "The token or session with which it was made. One that was made on the database has none, and no `made_by`."}
        also_revoked: {type: array, description: "In the answer to a revocation, the tokens and sessions that ended with it.", items: {$ref: "#/components/schemas/Token"}}
        created_at: {type: string, format: date-time}
        expires_at: {type: string, format: date-time}
        revoked_at: {type: string, format: date-time}
    TokenRotation:
      type: object
      additionalProperties: false
      properties:
        expires_in: {type: string, description: "A new lifetime, up to `366d`, which only an admin can give. The token keeps its expiry when unset.", maxLength: 32}
      example: {expires_in: 90d}
    NewRevocation:
      type: object
      description: Give `token` or `principal`.
      additionalProperties: false
      properties:
        token: {type: string, description: A token's or a session's id., maxLength: 64}
        principal: {$ref: "#/components/schemas/PrincipalName"}
        preview: {type: boolean, description: Only list what would be revoked.}
      example: {principal: orders-pipeline, preview: true}
    Revocation:
      type: object
      required: [tokens]
      properties:
        tokens: {type: array, description: "Those that still worked, the oldest first.", items: {$ref: "#/components/schemas/Token"}}
    IssuedToken:
      type: object
      required: [token, secret]
      properties:
        token: {$ref: "#/components/schemas/Token"}
        secret: {type: string, description: "Send it as `Authorization: Bearer`. Fitout keeps only its hash."}
    TokenPage:
      type: object
      required: [items, next_page_token]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Token"}}
        next_page_token: {type: string, description: Empty on the last page.}

    WebhookFormat:
      type: string
      description: "`standard` is a signed `Event`, and the default. `slack` is a message for an incoming webhook."
      enum: [standard, slack]
    WebhookURL:
      type: string
      description: "`https`, or `http` for a loopback host. Only its host is ever shown again."
      minLength: 1
      maxLength: 2048
    EventTypes:
      type: array
      description: "Only these. With none, a standard webhook gets all, and Slack gets those that call for a person: approvals that are needed, halted rollouts and drift."
      maxItems: 100
      items: {$ref: "#/components/schemas/EventType"}
    WebhookTeams:
      type: array
      description: Only events in which one of these owns the cluster, asks, or must approve. With none, every team's.
      maxItems: 200
      items: {$ref: "#/components/schemas/Slug"}
    WebhookEnvironments:
      type: array
      description: Only events on clusters in one of these. With none, every environment's.
      maxItems: 200
      items: {$ref: "#/components/schemas/Slug"}
    NewWebhook:
      type: object
      additionalProperties: false
      required: [name, url]
      properties:
        name: {$ref: "#/components/schemas/Slug"}
        url: {$ref: "#/components/schemas/WebhookURL"}
        format: {$ref: "#/components/schemas/WebhookFormat"}
        events: {$ref: "#/components/schemas/EventTypes"}
        teams: {$ref: "#/components/schemas/WebhookTeams"}
        environments: {$ref: "#/components/schemas/WebhookEnvironments"}
      example: {name: change-log, url: "https://hooks.example.com/fitout", events: [request.succeeded, request.failed], environments: [prod]}
    WebhookUpdate:
      type: object
      description: A field that is left out stays as it is. An empty list clears a filter.
      additionalProperties: false
      properties:
        url: {$ref: "#/components/schemas/WebhookURL"}
        events: {$ref: "#/components/schemas/EventTypes"}
        teams: {$ref: "#/components/schemas/WebhookTeams"}
        environments: {$ref: "#/components/schemas/WebhookEnvironments"}
        enabled: {type: boolean, description: "While it is false no event is queued, and pending deliveries wait."}
      example: {enabled: true}
    SecretRotation:
      type: object
      additionalProperties: false
      properties:
        overlap: {type: string, description: "How long the old secret signs too, from `1s` to `30d`. `24h` when unset.", maxLength: 32}
      example: {overlap: 1h}
    Webhook:
      type: object
      required: [id, name, format, host, events, teams, environments, enabled, created_at]
      properties:
        id: {type: string, example: whk_x6bd4na5k2mzq7vw3hrt}
        name: {type: string}
        format: {$ref: "#/components/schemas/WebhookFormat"}
        host: {type: string, description: The URL's host. The rest may be a secret.}
        events: {$ref: "#/components/schemas/EventTypes"}
        teams: {$ref: "#/components/schemas/WebhookTeams"}
        environments: {$ref: "#/components/schemas/WebhookEnvironments"}
        enabled: {type: boolean}
        disabled_reason: {type: string}
        old_secret_expires_at: {type: string, format: date-time, description: Until when the secret before the last rotation signs too.}
        version: {type: integer, format: int64, description: "It rises with each change, for `If-Match`."}
        created_at: {type: string, format: date-time}
    IssuedWebhook:
      type: object
      required: [webhook]
      properties:
        webhook: {$ref: "#/components/schemas/Webhook"}
        secret: {type: string, description: "`whsec_` and base64. It is never shown again. Slack has none."}
    WebhookPage:
      type: object
      required: [items, next_page_token]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Webhook"}}
        next_page_token: {type: string, description: Empty on the last page.}
    DeliveryState:
      type: string
      description: One that has `failed` is not tried again unless it is redelivered.
      enum: [pending, succeeded, failed]
    Delivery:
      type: object
      required: [id, webhook_id, event, state, attempts, created_at]
      properties:
        id: {type: string, example: dlv_na5k2mzq7vw3hrtx6bd4}
        webhook_id: {type: string}
        event: {$ref: "#/components/schemas/Event"}
        state: {$ref: "#/components/schemas/DeliveryState"}
        attempts: {type: array, description: "The last 50, oldest first.", items: {$ref: "#/components/schemas/DeliveryAttempt"}}
        next_attempt_at: {type: string, format: date-time, description: Set while it is pending.}
        created_at: {type: string, format: date-time}
    DeliveryAttempt:
      type: object
      required: [started_at, duration_ms]
      properties:
        started_at: {type: string, format: date-time}
        duration_ms: {type: integer}
        status: {type: integer, description: "The receiver's HTTP status, if it answered."}
        error: {type: string, description: Why it failed.}
    DeliveryPage:
      type: object
      required: [items, next_page_token]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Delivery"}}
        next_page_token: {type: string, description: Empty on the last page.}
    EventType:
      type: string
      enum:
        - request.created
        - request.approved
        - request.planning
        - request.blocked
        - request.awaiting_approval
        - request.queued
        - request.applying
        - request.paused
        - request.failed
        - request.succeeded
        - request.rejected
        - request.superseded
        - request.cancelled
        - request.expired
        - request.aborting
        - request.aborted
        - enablement.drifted
        - enablement.in_sync
        - cluster.gone
        - rollout.awaiting_approval
        - rollout.running
        - rollout.paused
        - rollout.halted
        - rollout.succeeded
        - rollout.cancelled
        - upgrade.blocked
        - upgrade.awaiting_approval
        - upgrade.running
        - upgrade.paused
        - upgrade.halted
        - upgrade.succeeded
        - upgrade.cancelled
        - upgrade.aborting
        - upgrade.aborted
        - audit.heads
        - webhook.test
    Event:
      type: object
      description: The body that a standard webhook gets. Later versions add types and fields, so ignore those that you do not know.
      required: [id, type, timestamp, data]
      properties:
        id: {type: string, description: Also the header `webhook-id`. It is the same on every attempt and for every webhook., example: evt_3hrtx6bd4na5k2mzq7vw}
        type: {$ref: "#/components/schemas/EventType"}
        timestamp: {type: string, format: date-time, description: When it happened.}
        data: {$ref: "#/components/schemas/EventData"}
    EventData:
      type: object
      description: One object for each thing that the event is about, as it was then. Every `request.*` event has `cluster` and `request`.
      required: [actor]
      properties:
        actor: {$ref: "#/components/schemas/Principal"}
        cluster: {$ref: "#/components/schemas/EventCluster"}
        request: {$ref: "#/components/schemas/EventRequest"}
        enablement: {$ref: "#/components/schemas/EventEnablement"}
        rollout: {$ref: "#/components/schemas/EventRollout"}
        upgrade: {$ref: "#/components/schemas/EventUpgrade"}
        audit: {$ref: "#/components/schemas/AuditHeads"}
    EventEnablement:
      type: object
      required: [id, url, kind, name, changes]
      properties:
        id: {type: string}
        url: {type: string, description: Its page in the UI.}
        kind: {$ref: "#/components/schemas/Kind"}
        name: {type: string}
        changes: {type: array, description: 'What a repair would do, such as "update controller policy".', items: {type: string}}
    EventRollout:
      type: object
      required: [id, url, kind, state, wave, wave_count, request_count, requester]
      properties:
        id: {type: string}
        url: {type: string, description: Its page in the UI.}
        kind: {$ref: "#/components/schemas/Kind"}
        reason: {type: string}
        state: {$ref: "#/components/schemas/RolloutState"}
        state_detail: {type: string}
        wave: {type: integer}
        wave_count: {type: integer}
        request_count: {type: integer}
        requester: {$ref: "#/components/schemas/Principal"}
    EventCluster:
      type: object
      required: [id, name, arn, account_id, region, environment, team]
      properties:
        id: {type: string}
        name: {type: string}
        arn: {type: string}
        account_id: {type: string}
        region: {type: string}
        environment: {type: string}
        team: {type: string, description: The team that owns it.}
    EventRequest:
      type: object
      description: A request without its spec, steps and outputs. `GET /v1/requests/{id}` has those.
      required: [id, url, enablement_id, kind, name, action, state, requester, requester_team, source]
      properties:
        id: {type: string}
        url: {type: string, description: Its page in the UI.}
        enablement_id: {type: string}
        kind: {$ref: "#/components/schemas/Kind"}
        name: {type: string}
        action: {$ref: "#/components/schemas/RequestAction"}
        reason: {type: string}
        state: {$ref: "#/components/schemas/RequestState"}
        rollout_id: {type: string}
        upgrade_id: {type: string}
        previous_state: {$ref: "#/components/schemas/RequestState"}
        state_detail: {type: string}
        requester: {$ref: "#/components/schemas/Principal"}
        requester_team: {type: string}
        on_behalf_of: {$ref: "#/components/schemas/Principal"}
        source: {$ref: "#/components/schemas/Source"}
        plan: {$ref: "#/components/schemas/EventPlan"}
        expires_at: {type: string, format: date-time, description: When the plan expires unless it is approved.}
    EventPlan:
      type: object
      required: [digest, risk, changes, warnings, requirements]
      properties:
        digest: {type: string}
        risk: {$ref: "#/components/schemas/Risk"}
        changes: {type: integer, description: How many steps change something.}
        warnings: {type: integer, description: How many findings are warnings.}
        requirements: {type: array, description: Empty where no person need approve., items: {$ref: "#/components/schemas/Requirement"}}
        approved_by_rules: {type: array, description: The rules by which it needs no person., items: {type: string}}

    PolicyARN:
      type: string
      pattern: '^arn:aws[a-z-]*:iam::([0-9]{12}|aws):policy/([A-Za-z0-9_+=,.@-]+/)*[A-Za-z0-9_+=,.@-]+$'
      x-rule: the ARN of an IAM policy
      maxLength: 2048
    PolicyStatement:
      type: object
      description: An IAM statement as Terraform writes it. Give `actions` or `not_actions`, and `resources` or `not_resources`.
      x-iam-json: true
      additionalProperties: false
      properties:
        sid: {type: string, pattern: '^[A-Za-z0-9]*$', x-rule: letters and digits, maxLength: 128}
        effect: {type: string, description: "`Allow` when unset.", enum: [Allow, Deny]}
        actions: {$ref: "#/components/schemas/PolicyActions"}
        not_actions: {$ref: "#/components/schemas/PolicyActions"}
        resources: {$ref: "#/components/schemas/PolicyResources"}
        not_resources: {$ref: "#/components/schemas/PolicyResources"}
        conditions: {type: array, maxItems: 50, items: {$ref: "#/components/schemas/PolicyCondition"}}
    PolicyActions:
      type: array
      maxItems: 500
      items:
        type: string
        pattern: '^(\*|[A-Za-z0-9-]+:[A-Za-z0-9*?-]+)$'
        x-rule: "* or an action such as s3:GetObject"
        maxLength: 256
    PolicyResources:
      type: array
      maxItems: 200
      items:
        type: string
        pattern: '^(\*|arn:([!-9;-~]*:){4}[ -~¡-ÿ]+)$'
        x-rule: "* or an ARN, in Latin-1 characters"
        maxLength: 2048
    PolicyCondition:
      type: object
      additionalProperties: false
      required: [test, variable, values]
      properties:
        test:
          type: string
          pattern: '^(Null|(For(AllValues|AnyValue):)?(String(Not)?(Equals(IgnoreCase)?|Like)|(Numeric|Date)((Not)?Equals|(Less|Greater)Than(Equals)?)|Bool|BinaryEquals|(Not)?IpAddress|Arn(Not)?(Equals|Like))(IfExists)?)$'
          x-rule: an IAM condition operator such as StringEquals
        variable:
          type: string
          pattern: '^[!-9;-~]+:[ -~¡-ÿ]+$'
          x-rule: a condition key such as aws:RequestedRegion
          maxLength: 256
        values:
          type: array
          x-free-text: true
          minItems: 1
          maxItems: 200
          items: {type: string, pattern: '^[\t\n\r -ÿ]*$', x-rule: Latin-1 characters, maxLength: 2048}
    QueueStatement:
      type: object
      description: A statement of a queue's policy as Terraform writes it. Give `actions` or `not_actions`, and `principals` or `not_principals`.
      additionalProperties: false
      properties:
        sid: {type: string, description: The statement's key when unset., pattern: '^[ -~]*$', x-rule: printable ASCII characters, maxLength: 128}
        effect: {type: string, description: "`Allow` when unset.", enum: [Allow, Deny]}
        actions: {$ref: "#/components/schemas/PolicyActions"}
        not_actions: {$ref: "#/components/schemas/PolicyActions"}
        resources: {$ref: "#/components/schemas/PolicyResources"}
        not_resources: {$ref: "#/components/schemas/PolicyResources"}
        principals: {type: array, maxItems: 50, items: {$ref: "#/components/schemas/PolicyPrincipals"}}
        not_principals: {type: array, maxItems: 50, items: {$ref: "#/components/schemas/PolicyPrincipals"}}
        condition: {type: array, maxItems: 50, items: {$ref: "#/components/schemas/PolicyCondition"}}
    PolicyPrincipals:
      type: object
      additionalProperties: false
      required: [type, identifiers]
      properties:
        type: {type: string, pattern: '^(AWS|Service|Federated|\*)$', x-rule: "AWS, Service, Federated or *"}
        identifiers:
          type: array
          minItems: 1
          maxItems: 50
          items: {type: string, pattern: '^[!-~]+$', x-rule: "an account, an ARN, a service or *", maxLength: 2048}
    PolicyDocument:
      type: string
      description: An IAM policy document, as JSON text.
      maxLength: 16384

    KarpenterSpec:
      type: object
      x-common: [karpenter_version, install, enable_spot_termination, node_iam_role_additional_policies, tags]
      description: |
        Everything that Karpenter needs in AWS and, with `install`, Karpenter itself. The fields are the variables of the terraform-aws-eks
        `karpenter` module, v20 and v21, and a few more. `{}` gives a Karpenter that works.
      additionalProperties: false
      example:
        karpenter_version: "1.14"
        tags: {CostCentre: "4711"}
        node_iam_role_additional_policies: {ssm: "arn:aws:iam::aws:policy/AmazonSSMManagedInstanceCore"}
      properties:
        karpenter_version:
          type: string
          description: The Karpenter version that the permissions and rules are for, from 0.33. When unset, the one that the enablement has while that runs on the cluster's version, and else the newest that does.
          pattern: '^v?[0-9]{1,3}\.[0-9]{1,3}(\.[0-9]{1,3})?$'
          x-rule: a version such as 1.14 or 1.14.1
          maxLength: 16
        enable_v1_permissions:
          type: boolean
          description: "`false` picks Karpenter 0.37, and `true` a 1.x version. `karpenter_version` says the same more exactly."
        create:
          type: boolean
          default: true
          description: "`false` asks for no resources, so what the enablement made is deleted."
        cluster_name:
          type: string
          description: If given, it must be the name of the request's cluster.
          maxLength: 100
        region:
          type: string
          description: If given, it must be the cluster's own region.
          pattern: '^[a-z]{2,4}(-[a-z]+)+-[0-9]{1,2}$'
          x-rule: an AWS region such as us-west-2
          maxLength: 32
        cluster_ip_family:
          type: string
          description: If given, it must be the cluster's own IP family.
          enum: [ipv4, ipv6]
        tags:
          type: object
          description: Tags for the roles, policies, instance profile, queue, rules, association, access entry, add-on and OIDC provider.
          additionalProperties: {type: string}
        create_iam_role:
          type: boolean
          default: true
          description: Make the controller's role and policy.
        iam_role_name:
          type: string
          default: KarpenterController
          description: The controller role's name, or the start of it.
          pattern: '^[A-Za-z0-9_+=,.@-]+$'
          x-rule: letters, digits and _ + = , . @ -
          maxLength: 64
        iam_role_use_name_prefix:
          type: boolean
          default: true
          description: Add the cluster's name and a hash to `iam_role_name`.
        iam_role_path:
          type: string
          default: "/"
          description: The controller role's path.
          pattern: '^/([A-Za-z0-9_+=,.@-]+/)*$'
          x-rule: a path that starts and ends with /, of letters, digits and _ + = , . @ -
          maxLength: 512
        iam_role_description:
          type: string
          x-free-text: true
          x-allow-empty: true
          default: Karpenter controller IAM role
          description: The controller role's description.
          pattern: '^[\t\n\r -~¡-ÿ]*$'
          x-rule: Latin-1 characters, so no long dashes or curly quotes
          maxLength: 1000
        iam_role_max_session_duration:
          type: integer
          default: 3600
          description: The longest session of the controller role, in seconds.
          minimum: 3600
          maximum: 43200
        iam_role_permissions_boundary_arn:
          type: string
          description: The controller role's permissions boundary.
          pattern: '^(arn:aws[a-z-]*:iam::([0-9]{12}|aws):policy/([A-Za-z0-9_+=,.@-]+/)*[A-Za-z0-9_+=,.@-]+)?$'
          x-rule: the ARN of an IAM policy
          maxLength: 2048
        iam_role_tags:
          type: object
          description: More tags for the controller role.
          additionalProperties: {type: string}
        iam_role_policies:
          type: object
          description: More policies for the controller role, each ARN under a key of your choice.
          maxProperties: 50
          additionalProperties: {$ref: "#/components/schemas/PolicyARN"}
        iam_role_source_assume_policy_documents:
          type: array
          description: JSON documents whose statements are added to the controller role's trust policy. Fitout's own, `PodIdentity` and `IRSA`, replace those with the same `Sid`.
          maxItems: 20
          items: {$ref: "#/components/schemas/PolicyDocument"}
        iam_role_override_assume_policy_documents:
          type: array
          description: JSON documents whose statements are added to that trust policy last. Each replaces any earlier one with the same `Sid`.
          maxItems: 20
          items: {$ref: "#/components/schemas/PolicyDocument"}
        enable_inline_policy:
          type: boolean
          default: false
          description: Put the controller's policy inline in its role, where it can have 10,240 characters, and make no managed policy.
        iam_policy_name:
          type: string
          default: KarpenterController
          description: The controller policy's name, or the start of it. Further parts of a split policy end in their number and a hash.
          pattern: '^[A-Za-z0-9_+=,.@-]+$'
          x-rule: letters, digits and _ + = , . @ -
          maxLength: 128
        iam_policy_use_name_prefix:
          type: boolean
          default: true
          description: Add the cluster's name and a hash to `iam_policy_name`.
        iam_policy_path:
          type: string
          default: "/"
          description: The controller policy's path.
          pattern: '^/([A-Za-z0-9_+=,.@-]+/)*$'
          x-rule: a path that starts and ends with /, of letters, digits and _ + = , . @ -
          maxLength: 512
        iam_policy_description:
          type: string
          x-free-text: true
          x-allow-empty: true
          default: Karpenter controller IAM policy
          description: The controller policy's description. IAM cannot change it later.
          pattern: '^[\t\n\r -~¡-ÿ]*$'
          x-rule: Latin-1 characters, so no long dashes or curly quotes
          maxLength: 1000
        iam_policy_statements:
          type: array
          description: More statements for the controller policy. A policy or its statements in IAM's own JSON will do too.
          maxItems: 200
          items: {$ref: "#/components/schemas/PolicyStatement"}
        ami_id_ssm_parameter_arns:
          type: array
          description: SSM parameters that the controller may read, besides AWS's public ones.
          maxItems: 50
          items:
            type: string
            pattern: '^arn:aws[a-z-]*:ssm:[a-z0-9*-]*:([0-9]{12}|\*)?:[A-Za-z0-9_.*?/-]+$'
            x-rule: the ARN of an SSM parameter
            maxLength: 1024
        kms_key_arns:
          type: array
          description: Customer keys that encrypt the nodes' EBS volumes. The controller gets their use through EC2; a key's own policy is never edited.
          maxItems: 20
          items:
            type: string
            pattern: '^arn:aws[a-z-]*:kms:[a-z0-9-]+:[0-9]{12}:key/[A-Za-z0-9-]+$'
            x-rule: the ARN of a KMS key, not of an alias
            maxLength: 256
        enable_pod_identity:
          type: boolean
          default: true
          description: Let EKS Pod Identity assume the controller role.
        create_pod_identity_association:
          type: boolean
          default: true
          description: Associate the controller role with `namespace` and `service_account`.
        create_pod_identity_agent:
          type: boolean
          default: true
          description: Install the `eks-pod-identity-agent` add-on if Pod Identity is enabled and the add-on is missing.
        namespace:
          type: string
          default: kube-system
          description: The controller's namespace.
          pattern: '^[a-z0-9]([a-z0-9-]*[a-z0-9])?$'
          x-rule: a Kubernetes namespace, of small letters, digits and -
          maxLength: 63
        service_account:
          type: string
          default: karpenter
          description: The controller's service account.
          pattern: '^[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$'
          x-rule: a Kubernetes name, of small letters, digits, . and -
          maxLength: 253
        enable_irsa:
          type: boolean
          default: false
          description: Let service accounts assume the controller role through the cluster's OIDC provider, which is made if it is missing.
        irsa_oidc_provider_arn:
          type: string
          description: If given, it must be the provider of the cluster's own issuer.
          pattern: '^(arn:aws[a-z-]*:iam::[0-9]{12}:oidc-provider/[!-~]+)?$'
          x-rule: the ARN of an IAM OIDC provider
          maxLength: 2048
        irsa_namespace_service_accounts:
          type: array
          description: The `namespace:serviceaccount` pairs that IRSA trusts. When unset, `namespace` and `service_account`.
          maxItems: 50
          items:
            type: string
            pattern: '^[a-z0-9*?-]+:[a-z0-9*?.-]+$'
            x-rule: namespace:serviceaccount
            maxLength: 317
          minItems: 1
        irsa_assume_role_condition_test:
          type: string
          default: StringEquals
          description: The operator that compares those pairs. Wildcards need `StringLike`.
          pattern: '^(ForAnyValue:)?String(Equals(IgnoreCase)?|Like)$'
          x-rule: "StringEquals, StringEqualsIgnoreCase or StringLike, with or without ForAnyValue:"
          maxLength: 64
        enable_spot_termination:
          type: boolean
          default: true
          description: Make the interruption queue and its EventBridge rules.
        create_spot_service_linked_role:
          type: boolean
          default: true
          description: Make the account's `AWSServiceRoleForEC2Spot` if it is missing.
        queue_name:
          type: string
          description: The queue's exact name. When unset, `Karpenter-`, the cluster's name and a hash.
          pattern: '^[A-Za-z0-9_-]+$'
          x-rule: letters, digits, _ and -
          maxLength: 80
        queue_managed_sse_enabled:
          type: boolean
          default: true
          description: Encrypt the queue with SQS's own key. `queue_kms_master_key_id` takes its place.
        queue_kms_master_key_id:
          type: string
          description: A customer key for the queue, as an id, alias or ARN. Its policy must let EventBridge use it.
          pattern: '^[A-Za-z0-9:/_-]*$'
          x-rule: the id, alias or ARN of a KMS key
          maxLength: 2048
        queue_kms_data_key_reuse_period_seconds:
          type: integer
          default: 300
          description: How long SQS reuses a data key of that customer key.
          minimum: 60
          maximum: 86400
        queue_policy_statements:
          type: object
          description: More statements for the queue's policy, each under a key of your choice. One that names no resources is about the queue.
          maxProperties: 18
          additionalProperties: {$ref: "#/components/schemas/QueueStatement"}
        rule_name_prefix:
          type: string
          x-allow-empty: true
          default: Karpenter
          description: The start of each EventBridge rule's name.
          pattern: '^[A-Za-z0-9._-]*$'
          x-rule: letters, digits and . _ -
          maxLength: 36
        rule_names:
          type: object
          description: The exact names of rules, as for an adoption, under `health_event`, `spot_interrupt`, `instance_rebalance`, `instance_state_change` and `capacity_reservation_interruption`.
          additionalProperties: false
          x-go-type: map[string]string
          properties:
            health_event: {$ref: "#/components/schemas/RuleName"}
            spot_interrupt: {$ref: "#/components/schemas/RuleName"}
            instance_rebalance: {$ref: "#/components/schemas/RuleName"}
            instance_state_change: {$ref: "#/components/schemas/RuleName"}
            capacity_reservation_interruption: {$ref: "#/components/schemas/RuleName"}
        create_node_iam_role:
          type: boolean
          default: true
          description: Make the nodes' role.
        node_iam_role_arn:
          type: string
          description: An existing role for the nodes. Needed when `create_node_iam_role` is `false`.
          pattern: '^(arn:aws[a-z-]*:iam::[0-9]{12}:role/([A-Za-z0-9_+=,.@-]+/)*[A-Za-z0-9_+=,.@-]{1,64})?$'
          x-rule: the ARN of an IAM role
          maxLength: 2048
        node_iam_role_name:
          type: string
          description: The name of the node role and the instance profile, or the start of it. When unset, `Karpenter-` and the cluster's name.
          pattern: '^[A-Za-z0-9_+=,.@-]+$'
          x-rule: letters, digits and _ + = , . @ -
          maxLength: 64
        node_iam_role_use_name_prefix:
          type: boolean
          default: true
          description: Add the cluster's name and a hash to `node_iam_role_name`.
        node_iam_role_path:
          type: string
          default: "/"
          description: The path of the node role and the instance profile.
          pattern: '^/([A-Za-z0-9_+=,.@-]+/)*$'
          x-rule: a path that starts and ends with /, of letters, digits and _ + = , . @ -
          maxLength: 512
        node_iam_role_description:
          type: string
          x-free-text: true
          description: The node role's description.
          pattern: '^[\t\n\r -~¡-ÿ]*$'
          x-rule: Latin-1 characters, so no long dashes or curly quotes
          maxLength: 1000
        node_iam_role_max_session_duration:
          type: integer
          default: 3600
          description: The longest session of the node role, in seconds.
          minimum: 3600
          maximum: 43200
        node_iam_role_permissions_boundary:
          type: string
          description: The node role's permissions boundary.
          pattern: '^(arn:aws[a-z-]*:iam::([0-9]{12}|aws):policy/([A-Za-z0-9_+=,.@-]+/)*[A-Za-z0-9_+=,.@-]+)?$'
          x-rule: the ARN of an IAM policy
          maxLength: 2048
        node_iam_role_attach_cni_policy:
          type: boolean
          default: true
          description: Give the node role the VPC CNI's permissions. On an IPv6 cluster that is a policy of the cluster's own.
        node_iam_role_additional_policies:
          type: object
          description: More policies for the node role, each ARN under a key of your choice.
          maxProperties: 50
          additionalProperties: {$ref: "#/components/schemas/PolicyARN"}
        node_iam_role_tags:
          type: object
          description: More tags for the node role and the instance profile.
          additionalProperties: {type: string}
        create_instance_profile:
          type: boolean
          default: false
          description: Make an instance profile for the node role. Without one, Karpenter makes its own.
        instance_profile_name:
          type: string
          description: The instance profile's exact name, which is the node role's when unset. Without `create_instance_profile`, an existing profile that holds the node role.
          pattern: '^[A-Za-z0-9_+=,.@-]+$'
          x-rule: letters, digits and _ + = , . @ -
          maxLength: 128
        create_access_entry:
          type: boolean
          default: true
          description: Let the node role join the cluster, through an access entry or, in `CONFIG_MAP` mode, through aws-auth.
        enable_access_entries:
          type: boolean
          default: false
          description: Move a `CONFIG_MAP` cluster to `API_AND_CONFIG_MAP`. That cannot be undone.
        access_entry_type:
          type: string
          default: EC2_LINUX
          description: The access entry's type.
          enum: [EC2_LINUX, EC2_WINDOWS, FARGATE_LINUX]
        create_discovery_tags:
          type: boolean
          default: true
          description: Tag the subnets and security groups with `karpenter.sh/discovery`. When `false`, the outputs select them by id.
        subnet_ids:
          type: array
          description: The subnets for nodes. When unset, those with discovery tags that Fitout did not write, else those of the cluster's working nodes, else the cluster's own, private before public.
          maxItems: 50
          items:
            type: string
            pattern: '^subnet-[0-9a-f]+$'
            x-rule: a subnet id
            maxLength: 32
          minItems: 1
        security_group_ids:
          type: array
          description: The security groups for nodes. When unset, those with discovery tags that Fitout did not write, else those of the cluster's working nodes, else the cluster security group.
          maxItems: 16
          items:
            type: string
            pattern: '^sg-[0-9a-f]+$'
            x-rule: a security group id
            maxLength: 32
          minItems: 1
        install: {$ref: "#/components/schemas/KarpenterInstall"}
        probe:
          type: boolean
          default: true
          description: With `install`, a run that changes how nodes are launched has Karpenter launch one, on which a pod must resolve a name and reach the API server.
        waivers: {type: array, maxItems: 200, items: {$ref: "#/components/schemas/Waiver"}, description: "Blockers to accept, each by its `code` and `object`, with a `reason` for the approver."}
        manage_kubernetes:
          type: boolean
          default: true
          description: "`false` manages only the AWS resources, never connects to the cluster, and gives the Kubernetes part in the outputs. What Fitout had made in the cluster stays."
        force_conflicts:
          type: boolean
          default: false
          description: Take back the fields of Fitout's own Kubernetes objects that someone else has changed.
        ready_timeout:
          type: string
          default: 5m
          description: How long each part may take to become ready before the run fails.
          pattern: '^[1-9][0-9]{0,2}[sm]$'
          x-rule: a duration such as 90s or 10m
    RuleName:
      type: string
      description: The name of an EventBridge rule.
      pattern: '^[A-Za-z0-9._-]+$'
      x-rule: letters, digits and . _ -
      maxLength: 64
    KarpenterInstall:
      type: object
      description: Also install Karpenter, from 0.37. `{}` gives its CRDs, its controller, an EC2NodeClass and a NodePool with limits.
      additionalProperties: false
      properties:
        scheduling: {$ref: "#/components/schemas/Scheduling"}
        values: {$ref: "#/components/schemas/ChartValues"}
        create_node_pool:
          type: boolean
          default: true
          description: Make the EC2NodeClass and the NodePool.
        node_pool_name:
          type: string
          default: default
          description: The name of both.
          pattern: '^[a-z0-9]([a-z0-9-]*[a-z0-9])?$'
          x-rule: a Kubernetes name, of small letters, digits and -
          maxLength: 63
        ami_alias:
          type: string
          default: al2023@latest
          description: The nodes' image, as a family and an AMI release. With `latest`, each new AMI release replaces every node.
          pattern: '^((al2|al2023|bottlerocket)@[A-Za-z0-9.]{1,17}|windows20(19|22|25)@latest)$'
          x-rule: a family and a release, such as al2023@v20251120 or bottlerocket@latest, which is the only one for Windows
        capacity_types:
          type: array
          default: [on-demand]
          description: What the NodePool may buy.
          minItems: 1
          maxItems: 2
          items: {type: string, enum: [on-demand, spot]}
        architectures:
          type: array
          default: [amd64]
          description: The nodes' CPU architectures.
          minItems: 1
          maxItems: 2
          items: {type: string, enum: [amd64, arm64]}
        instance_categories:
          type: array
          default: [c, m, r]
          description: The letters that the nodes' instance types start with.
          minItems: 1
          maxItems: 30
          items: {type: string, pattern: '^[a-z]{1,5}$', x-rule: "an instance category such as c, m or r"}
        cpu_limit:
          type: integer
          default: 100
          description: The NodePool launches no node beyond this many CPUs.
          minimum: 0
          maximum: 10000000
        memory_limit_gib:
          type: integer
          default: 800
          description: The NodePool launches no node beyond this much memory.
          minimum: 0
          maximum: 100000000
    KarpenterOutputs:
      type: object
      description: The module's outputs, and a few more. One is missing where its resource is not wanted.
      properties:
        karpenter_version: {type: string, description: "The version that the permissions are for."}
        namespace: {type: string, description: "The controller's namespace."}
        service_account: {type: string, description: "The controller's service account."}
        iam_role_name: {type: string, description: "The controller role's name."}
        iam_role_arn: {type: string, description: "The controller role's ARN."}
        iam_role_unique_id: {type: string, description: "The controller role's unique id."}
        queue_name: {type: string, description: "The queue's name, for the chart's `settings.interruptionQueue`."}
        queue_arn: {type: string, description: "The queue's ARN."}
        queue_url: {type: string, description: "The queue's URL."}
        node_iam_role_name: {type: string, description: "The node role's name, for an EC2NodeClass's `role`."}
        node_iam_role_arn: {type: string, description: "The node role's ARN."}
        node_iam_role_unique_id: {type: string, description: "The node role's unique id."}
        node_access_entry_arn: {type: string, description: "The access entry's ARN."}
        instance_profile_name: {type: string, description: "The instance profile's name, for an EC2NodeClass's `instanceProfile`."}
        instance_profile_id: {type: string, description: "The same name, under Terraform's word for it."}
        instance_profile_arn: {type: string, description: "The instance profile's ARN."}
        instance_profile_unique: {type: string, description: "The instance profile's unique id."}
        event_rules:
          type: object
          description: The EventBridge rules, by event.
          additionalProperties: {$ref: "#/components/schemas/EventRule"}
        subnet_selector_terms:
          type: array
          description: For an EC2NodeClass's `subnetSelectorTerms`.
          items: {$ref: "#/components/schemas/SelectorTerm"}
        security_group_selector_terms:
          type: array
          description: For an EC2NodeClass's `securityGroupSelectorTerms`.
          items: {$ref: "#/components/schemas/SelectorTerm"}
        charts:
          type: array
          description: The Helm releases to install, in order, where Fitout does not.
          items: {$ref: "#/components/schemas/ChartRelease"}
        manifests: {type: string, description: "The EC2NodeClass and the NodePool as YAML, where Fitout does not install Karpenter."}
    KarpenterPoolSpec:
      type: object
      x-common: [pool, capacity_types, architectures, gpu, cpu_limit, labels, taints]
      description: One NodePool with its EC2NodeClass, for the cluster's Karpenter. On an adopted pool, what is unset stays as it is.
      additionalProperties: false
      required: [pool]
      example: {pool: batch, capacity_types: [spot, on-demand], architectures: [arm64], cpu_limit: 200, labels: {team: data}}
      properties:
        pool:
          type: string
          description: The name of the NodePool and of its class.
          pattern: '^[a-z0-9]([a-z0-9-]*[a-z0-9])?$'
          x-rule: a Kubernetes name, of small letters, digits and -
          maxLength: 63
        labels: {type: object, maxProperties: 80, additionalProperties: {type: string}, description: The nodes' labels.}
        taints: {type: array, maxItems: 50, items: {$ref: "#/components/schemas/NodeTaint"}, description: "Each a `key`, `value` and `effect`."}
        startup_taints: {type: array, maxItems: 50, items: {$ref: "#/components/schemas/NodeTaint"}, description: "Taints that an agent takes off once a node is ready. Pods need not tolerate them."}
        capacity_types:
          type: array
          description: What the pool may buy, `[on-demand]` when unset. With both it prefers spot.
          minItems: 1
          maxItems: 2
          uniqueItems: true
          items: {type: string, enum: [on-demand, spot]}
        architectures:
          type: array
          description: The nodes' CPU architectures. When unset, `[amd64]`, or those of the instance types, families or image that the spec names.
          minItems: 1
          maxItems: 2
          uniqueItems: true
          items: {type: string, enum: [amd64, arm64]}
        gpu: {type: boolean, default: false, description: Launch only instance types with NVIDIA GPUs. Give such a pool a taint.}
        instance_categories:
          type: array
          description: The letters that the instance types start with. `[c, m, r]`, from the third generation on, unless the spec chooses the types in another way.
          minItems: 1
          maxItems: 30
          uniqueItems: true
          items: {type: string, pattern: '^[a-z]{1,5}$', x-rule: "an instance category such as c, m or r"}
        instance_families:
          type: array
          description: The only instance families to launch.
          minItems: 1
          maxItems: 100
          uniqueItems: true
          items: {type: string, pattern: '^[a-z][a-z0-9-]{0,28}[a-z0-9]$', x-rule: an instance family such as m7i}
        instance_types:
          type: array
          description: The only instance types to launch.
          minItems: 1
          maxItems: 100
          uniqueItems: true
          items: {type: string, pattern: '^[a-z0-9-]{1,30}\.[a-z0-9-]{1,30}$', x-rule: an instance type such as m7i.large}
        requirements:
          type: array
          maxItems: 90
          items: {$ref: "#/components/schemas/KarpenterRequirement"}
          description: "More of Karpenter's requirements, each a `key`, an `operator`, `values` and `min_values`. One on the architecture or the capacity type replaces that default."
        cpu_limit: {type: integer, minimum: 0, maximum: 10000000, default: 100, description: The pool launches no node beyond this many CPUs.}
        memory_limit_gib: {type: integer, minimum: 0, maximum: 100000000, description: The pool launches no node beyond this much memory.}
        gpu_limit: {type: integer, minimum: 0, maximum: 1000000, description: The pool launches no node beyond this many NVIDIA GPUs.}
        weight: {type: integer, minimum: 1, maximum: 100, description: "Of the pools that suit a pod, Karpenter tries the one with the highest weight first."}
        disruption_budgets:
          type: array
          minItems: 1
          maxItems: 50
          items: {$ref: "#/components/schemas/KarpenterBudget"}
          description: "How many nodes Karpenter may disrupt at once, a tenth when unset. Each has `nodes`, and may have `reasons`, and a `schedule` with a `duration`. The strictest counts."
        consolidation_policy: {type: string, enum: [WhenEmpty, WhenEmptyOrUnderutilized], default: WhenEmptyOrUnderutilized, description: Which nodes Karpenter ends to save money.}
        consolidate_after:
          type: string
          default: 5m
          description: How long a node's pods must have stayed the same before that.
          pattern: '^(([0-9]{1,5}[smh]){1,3}|Never)$'
          x-rule: a duration such as 30s or 1h, or Never
        expire_after:
          type: string
          default: 720h
          description: The age at which a node is drained, whatever the disruption budgets say.
          pattern: '^(([0-9]{1,5}[smh]){1,3}|Never)$'
          x-rule: a duration such as 720h, or Never
        termination_grace_period:
          type: string
          description: How long Karpenter drains a node before it deletes the pods that are left, in spite of their budgets. For ever when unset.
          pattern: '^([0-9]{1,5}[smh]){1,3}$'
          x-rule: a duration such as 48h
        ami_family:
          type: string
          enum: [al2023, bottlerocket, al2, windows2019, windows2022, windows2025, custom]
          description: The operating system, `al2023` when unset. `custom` takes an `image_id`, and `user_data` that joins the cluster.
        release_version:
          type: string
          description: The AMI release, or `latest`, which the plan pins. When unset, the pool keeps its release, and a new one gets the newest.
          pattern: '^(latest|v[0-9]{8}|v[0-9]{1,3}\.[0-9]{1,3}\.[0-9]{1,3})$'
          x-rule: latest, or a release such as v20251120 for Amazon Linux or v1.50.0 for Bottlerocket
        image_id:
          type: string
          description: An image of your own, which Karpenter sets up as one of `ami_family`.
          pattern: '^ami-[0-9a-f]{8,17}$'
          x-rule: the id of an image
        disk: {$ref: "#/components/schemas/NodeDisk"}
        user_data: {type: string, maxLength: 16384, x-free-text: true, x-allow-empty: true, description: "As plain text, which Karpenter merges with its own: a script, a NodeConfig or MIME multipart for Amazon Linux, TOML for Bottlerocket. `\"\"` is none."}
        max_pods: {type: integer, minimum: 1, maximum: 1000, description: "The most pods on a node, as for prefix delegation. When unset, what the instance type has addresses for."}
        imds_hop_limit: {type: integer, minimum: 1, maximum: 64, default: 1, description: "With 1, only pods on the host's network reach the node's credentials. IMDSv2 is always required."}
        tags: {type: object, additionalProperties: {type: string}, description: For the instances and their volumes. A change replaces every node.}
        node_role_arn:
          type: string
          description: An existing role for the nodes, which may join the cluster. When unset, the one that the cluster's Karpenter uses.
          pattern: '^arn:aws[a-z-]*:iam::[0-9]{12}:role/([A-Za-z0-9_+=,.@-]+/)*[A-Za-z0-9_+=,.@-]{1,64}$'
          x-rule: the ARN of an IAM role
          maxLength: 2048
        instance_profile:
          type: string
          description: An existing instance profile, in place of `node_role_arn`, as where Karpenter cannot reach IAM.
          pattern: '^[A-Za-z0-9_+=,.@-]{1,128}$'
          x-rule: the name of an instance profile
        subnet_ids:
          type: array
          description: When unset, those of the cluster's Karpenter.
          minItems: 1
          maxItems: 30
          uniqueItems: true
          items: {type: string, pattern: '^subnet-[0-9a-f]{8,17}$', x-rule: the id of a subnet}
        security_group_ids:
          type: array
          description: When unset, those of the cluster's Karpenter.
          minItems: 1
          maxItems: 15
          uniqueItems: true
          items: {type: string, pattern: '^sg-[0-9a-f]{8,17}$', x-rule: the id of a security group}
        probe: {type: boolean, default: true, description: "Have Karpenter launch a node, on which a pod must resolve a name and reach the API server. That is for a new pool, and for a change of image, architecture, GPU, role, network or user data."}
        ready_timeout:
          type: string
          default: 5m
          description: How long the class, the pool, a new node and moved pods may each take to become ready.
          pattern: '^[1-9][0-9]{0,2}[sm]$'
          x-rule: a duration such as 90s or 10m
        drain_timeout:
          type: string
          default: 15m
          description: How long a removal's drain may make no progress, as for a disruption budget or a Job, before the run pauses.
          pattern: '^[1-9][0-9]{0,2}[sm]$'
          x-rule: a duration such as 90s or 10m
        soak:
          type: string
          default: 1m
          description: How long a removal watches the moved pods before it deletes the pool. There is none if no pod moved.
          pattern: '^(0|([0-9]{1,2}h)?([0-9]{1,4}m)?([0-9]{1,5}s)?)$'
          minLength: 1
          x-rule: a duration such as 0s, 10m or 2h
        force_evictions: {type: boolean, default: false, description: "A removal deletes the pods that a budget has kept for `drain_timeout`."}
        waivers: {type: array, maxItems: 200, items: {$ref: "#/components/schemas/Waiver"}, description: "Blockers to accept, each by its `code` and `object`, with a `reason` for the approver."}
        manage_kubernetes: {type: boolean, default: true, description: "`false` never connects to the cluster, and gives the manifests in the outputs. What Fitout had made in the cluster stays."}
        force_conflicts: {type: boolean, default: false, description: Take back the fields of the pool and its class that someone else has changed.}
    KarpenterRequirement:
      type: object
      additionalProperties: false
      required: [key, operator]
      properties:
        key: {type: string, maxLength: 316, description: "A node's label, such as `karpenter.k8s.aws/instance-cpu`."}
        operator: {type: string, enum: [In, NotIn, Exists, DoesNotExist, Gt, Lt]}
        values: {type: array, maxItems: 200, uniqueItems: true, items: {type: string, maxLength: 63}}
        min_values: {type: integer, minimum: 1, maximum: 50, description: How many different values Karpenter must have to choose from.}
    KarpenterBudget:
      type: object
      additionalProperties: false
      required: [nodes]
      properties:
        nodes: {type: string, pattern: '^((100|[0-9]{1,2})%|[0-9]{1,6})$', x-rule: 'a number or a percentage, such as "2" or 10%'}
        reasons: {type: array, minItems: 1, uniqueItems: true, items: {type: string, enum: [Drifted, Empty, Underutilized]}, description: All when unset.}
        schedule: {type: string, maxLength: 200, description: "When it starts to hold, in cron's form and UTC, such as `0 9 * * mon-fri`."}
        duration: {type: string, pattern: '^([0-9]{1,5}[hm]|[0-9]{1,5}h[0-9]{1,2}m)$', x-rule: a duration in hours and minutes such as 8h or 1h30m}
    KarpenterPoolOutputs:
      type: object
      required: [node_pool, node_class]
      properties:
        node_pool: {type: string, description: "The NodePool's name, which its nodes have in the label `karpenter.sh/nodepool`."}
        node_class: {type: string, description: The EC2NodeClass's name.}
        node_role_arn: {type: string, description: The nodes' role.}
        image: {type: string, description: "The image as the class has it, such as `al2023@v20251120`."}
        manifests: {type: string, description: "The EC2NodeClass and the NodePool as YAML, with `manage_kubernetes: false`."}
    EventRule:
      type: object
      required: [name, arn, event_pattern]
      properties:
        name: {type: string}
        arn: {type: string}
        event_pattern: {type: string}
    SelectorTerm:
      type: object
      description: Selects by tags or by id.
      properties:
        tags: {type: object, additionalProperties: {type: string}}
        id: {type: string}

    NodePoolSpec:
      type: object
      x-common: [node_group, ami_family, instance_types, capacity_type, min_size, max_size, soak, alarms]
      description: A managed node group. What is unset stays as the group has it, or is EKS's default for a first one.
      additionalProperties: false
      required: [node_group]
      example: {node_group: workers, ami_family: al2023, soak: 10m, alarms: [orders-5xx]}
      properties:
        node_group:
          type: string
          description: The group to make or take over. Keep using the original name after a replacement.
          pattern: '^[A-Za-z0-9][A-Za-z0-9_-]*$'
          x-rule: letters, digits, _ and -, starting with a letter or digit
          maxLength: 63
        instance_types:
          type: array
          description: Of one CPU architecture. `t3.medium` for a first group.
          minItems: 1
          maxItems: 20
          uniqueItems: true
          items: {type: string, pattern: '^[a-z0-9-]{1,30}\.[a-z0-9-]{1,30}$', x-rule: an instance type such as m7i.large}
        capacity_type: {type: string, enum: [ON_DEMAND, SPOT], description: How the instances are bought.}
        ami_family: {type: string, enum: [al2023, al2, bottlerocket], description: "The operating system. The architecture and any GPU support stay."}
        ami_type:
          type: string
          description: EKS's exact type, in place of `ami_family`, such as `AL2023_ARM_64_STANDARD`.
          pattern: '^[A-Za-z0-9_]{1,64}$'
          x-rule: one of EKS's AMI types
        release_version:
          type: string
          description: The AMI release, or `latest`, which the plan pins.
          pattern: '^(latest|[0-9]+\.[0-9]+(\.[0-9]+)?-[0-9a-z.]{1,20})$'
          x-rule: latest, or a release such as 1.34.1-20251103
        image_id:
          type: string
          x-allow-empty: true
          description: A custom image, whose `user_data` must join the cluster. `""` goes back to EKS's.
          pattern: '^(ami-[0-9a-f]{8,17})?$'
          x-rule: the id of an image, or empty
        kubernetes_version:
          type: string
          description: The nodes' version. A new group always has the cluster's.
          pattern: '^1\.[0-9]{2}$'
          x-rule: a version such as "1.34"
        disk: {$ref: "#/components/schemas/NodeDisk"}
        user_data: {type: string, maxLength: 16384, x-free-text: true, x-allow-empty: true, description: "As plain text: MIME multipart for Amazon Linux, TOML for Bottlerocket. `\"\"` is none."}
        security_group_ids:
          type: array
          description: When unset, an existing group keeps its own. A first one gets those with discovery tags that Fitout did not write, else those of the cluster's working nodes, else the cluster security group.
          minItems: 1
          maxItems: 15
          uniqueItems: true
          items: {type: string, pattern: '^sg-[0-9a-f]{8,17}$', x-rule: the id of a security group}
        subnet_ids:
          type: array
          description: When unset, an existing group keeps its own. A first one gets those with discovery tags that Fitout did not write, else those of the cluster's working nodes, else the cluster's own, private before public.
          minItems: 1
          maxItems: 30
          uniqueItems: true
          items: {type: string, pattern: '^subnet-[0-9a-f]{8,17}$', x-rule: the id of a subnet}
        labels: {type: object, maxProperties: 100, additionalProperties: {type: string}, description: Set over the group's own. One that leaves the spec is removed.}
        remove_labels: {type: array, maxItems: 100, items: {type: string, maxLength: 317}, description: Keys of the group's existing labels to remove.}
        taints: {type: array, maxItems: 50, items: {$ref: "#/components/schemas/NodeTaint"}, description: "Each a `key`, `value` and `effect`, set like labels."}
        remove_taints: {type: array, maxItems: 50, items: {type: string, maxLength: 317}, description: Keys of the group's existing taints to remove.}
        tags:
          type: object
          additionalProperties: {type: string}
          description: For the group, its Auto Scaling group, template and role, and for new instances. A change restarts no node.
        min_size: {type: integer, minimum: 0, maximum: 10000, description: "The minimum number of nodes, 1 for a first group."}
        max_size: {type: integer, minimum: 1, maximum: 10000, description: "The maximum number of nodes, at least 2 for a first group."}
        desired_size:
          type: integer
          minimum: 0
          maximum: 10000
          description: The size at which a new group starts, unless the old one is larger. After that it is the autoscaler's.
        node_role_arn:
          type: string
          description: An existing role for the nodes. Fitout never changes it.
          pattern: '^arn:aws[a-z-]*:iam::[0-9]{12}:role/([A-Za-z0-9_+=,.@-]+/)*[A-Za-z0-9_+=,.@-]{1,64}$'
          x-rule: the ARN of an IAM role
          maxLength: 2048
        create_node_role: {type: boolean, default: false, description: Make a role with only what a node needs. A first group gets one unless it has `node_role_arn`.}
        node_role_policies: {type: array, maxItems: 7, uniqueItems: true, items: {$ref: "#/components/schemas/PolicyARN"}, description: More policies for a role that Fitout makes.}
        imds_hop_limit: {type: integer, minimum: 1, maximum: 64, default: 1, description: "With 1, only pods on the host's network reach the node's credentials. IMDSv2 is always required."}
        keep_launch_template: {type: boolean, default: false, description: "Leave the group's launch template as it is, or the group without one, as for an adoption. IMDS and the disks stay as they are too, and a change that takes a new group is refused."}
        strategy:
          type: string
          enum: [auto, replace, guarded, rolling]
          default: auto
          description: How nodes are restarted. `auto` takes a new group, unless the present one has to stay, and is then `guarded`. That is EKS's rolling update, held to Fitout's rule. `rolling` is EKS's alone. `replace` takes a new group for any change.
        batch_size: {type: integer, minimum: 1, maximum: 1000, description: "How many nodes are drained at once, after the first. A tenth of them when unset."}
        soak:
          type: string
          default: 5m
          description: How long the emptied group is kept. There is none if no pod moved.
          pattern: '^(0|([0-9]{1,2}h)?([0-9]{1,4}m)?([0-9]{1,5}s)?)$'
          minLength: 1
          x-rule: a duration such as 0s, 10m or 2h
        alarms:
          type: array
          description: CloudWatch alarms that pause the run when they fire.
          maxItems: 100
          uniqueItems: true
          items: {type: string, minLength: 1, maxLength: 255}
        drain_timeout:
          type: string
          default: 15m
          description: How long a drain may make no progress, as for a disruption budget or a Job, before the run pauses.
          pattern: '^[1-9][0-9]{0,2}[sm]$'
          x-rule: a duration such as 90s or 10m
        ready_timeout:
          type: string
          default: 5m
          description: How long moved pods, and the nodes of a group that EKS calls active, may take to become ready.
          pattern: '^[1-9][0-9]{0,2}[sm]$'
          x-rule: a duration such as 90s or 10m
        probe: {type: boolean, default: true, description: "A run that launches nodes verifies one: a pod on it must resolve a name and reach the API server. In a replacement that comes before any pod moves."}
        force_evictions: {type: boolean, default: false, description: "Delete the pods that a budget has kept for `drain_timeout`, or for EKS's 15 minutes with `strategy: rolling`. A guarded update never does."}
        waivers: {type: array, maxItems: 200, items: {$ref: "#/components/schemas/Waiver"}, description: "Blockers to accept, each by its `code` and `object`, with a `reason` for the approver."}
        manage_kubernetes: {type: boolean, default: true, description: "`false` never connects to the cluster, so it checks no pod, cannot replace or remove a group, and restarts nodes only with `strategy: rolling`."}
    NodeDisk:
      type: object
      description: The nodes' disk, which is always encrypted, and gp3 unless it was of a faster type.
      additionalProperties: false
      properties:
        size_gib: {type: integer, minimum: 1, maximum: 16384, description: "For Bottlerocket, that of the data volume."}
        iops: {type: integer, minimum: 3000, maximum: 16000, description: At most 500 for each GiB.}
        throughput: {type: integer, minimum: 125, maximum: 1000, description: "In MiB/s, at most a quarter of the IOPS."}
        kms_key_arn:
          type: string
          description: The account's default key for EBS when unset.
          pattern: '^arn:aws[a-z-]*:kms:[a-z0-9-]+:[0-9]{12}:key/[A-Za-z0-9-]{1,64}$'
          x-rule: the ARN of a KMS key
    NodeTaint:
      type: object
      additionalProperties: false
      required: [key, effect]
      properties:
        key: {type: string, maxLength: 63}
        value: {type: string, maxLength: 63}
        effect: {type: string, enum: [NoSchedule, PreferNoSchedule, NoExecute]}
    Waiver:
      type: object
      additionalProperties: false
      required: [code, object, reason]
      properties:
        code:
          type: string
          enum: [loses_credentials, loses_region, needs_imds, budget_allows_no_eviction, cannot_schedule, no_room, ignores_cordon,
            hand_edit_lost, gitops_managed, helm_managed, object_not_adoptable, pods_refused, addon_skips_minor, addon_architecture, addon_needs_values,
            load_balancer_attached, node_role_shared, launch_template_missing, no_route_out, subnet_full, security_group_blocks,
            security_groups_ambiguous, node_role_incomplete, node_role_unmapped, image_not_found, user_data_names_group, pod_identity_denied,
            replacement_unfinished, grants_uncovered, unfinished_work, strands_karpenter, strands_dns, karpenter_not_running,
            insight_error, cluster_unhealthy, removed_api_in_use, removed_api_in_release, breaks_on_target, controller_unsupported]
        object: {type: string, description: The finding's `object`., minLength: 1, maxLength: 600}
        reason: {type: string, pattern: '\S', x-rule: a reason, maxLength: 500, x-free-text: true}
    NodePoolOutputs:
      type: object
      properties:
        node_group: {type: string, description: "The group's name in EKS, which changes with each replacement."}
        node_group_arn: {type: string, description: Its ARN.}
        auto_scaling_group: {type: string, description: The name of its Auto Scaling group.}
        launch_template_id: {type: string, description: Its launch template.}
        launch_template_version: {type: string, description: The version that it uses.}
        node_role_arn: {type: string, description: Its nodes' role.}
        release_version: {type: string, description: "Its AMI release, unless it has a custom image."}

    ChartValues:
      type: object
      x-free-text: true
      description: The chart's values, over those that Fitout sets. They are checked against the chart's schema in the plan.
      x-go-type: json.RawMessage
    ChartVersion:
      type: string
      description: The chart's exact version. When unset, the newest that the cluster can run, which then stays.
      pattern: '^v?[0-9]{1,4}\.[0-9]{1,4}\.[0-9]{1,4}(-[A-Za-z0-9.-]{1,40})?$'
      x-rule: a version such as 1.21.1
    ChartRelease:
      type: object
      description: A Helm release, for Argo CD, Flux or the helm command.
      required: [name, namespace, chart, repository, version, values]
      properties:
        name: {type: string}
        namespace: {type: string}
        chart: {type: string}
        repository: {type: string}
        version: {type: string, description: "A version, or a range such as `1.14.x`."}
        values: {type: object, x-go-type: json.RawMessage}
    Scheduling:
      type: object
      description: Where the pods run.
      additionalProperties: false
      properties:
        node_selector: {type: object, description: Labels that a node must have., maxProperties: 50, additionalProperties: {type: string}}
        tolerations:
          type: array
          description: As in a pod.
          maxItems: 50
          items: {$ref: "#/components/schemas/Toleration"}
        affinity: {type: object, description: As in a pod., x-go-type: json.RawMessage}
    Toleration:
      type: object
      additionalProperties: false
      properties:
        key: {type: string, maxLength: 317}
        operator: {type: string, enum: [Equal, Exists]}
        value: {type: string, maxLength: 63}
        effect: {type: string, enum: [NoSchedule, PreferNoSchedule, NoExecute]}
        tolerationSeconds: {type: integer, minimum: 0, maximum: 2147483647}
    Quantities:
      type: object
      additionalProperties: false
      properties:
        cpu: {type: string, pattern: '^[0-9]{1,6}(\.[0-9]{1,3}|m)?$', x-rule: 'a number of CPUs such as "1" or 300m'}
        memory: {type: string, pattern: '^[0-9]{1,6}(Mi|Gi)$', x-rule: an amount such as 512Mi or 2Gi}
    Resources:
      type: object
      description: "`requests` and `limits` of `cpu` and `memory`. When unset, 100m of CPU and 512Mi of memory, with the same limit on memory."
      additionalProperties: false
      properties:
        requests: {$ref: "#/components/schemas/Quantities"}
        limits: {$ref: "#/components/schemas/Quantities"}

    AddonSpec:
      type: object
      x-common: [addon, version, configuration_values]
      description: One EKS add-on, with the role that EKS says it needs. The enablement is named after `addon`.
      additionalProperties: false
      required: [addon]
      example:
        addon: vpc-cni
        version: default
        configuration_values:
          env: {ENABLE_PREFIX_DELEGATION: "true"}
      properties:
        addon:
          type: string
          description: Any add-on that EKS lists, such as `vpc-cni`, `coredns`, `kube-proxy` or `aws-ebs-csi-driver`.
          pattern: '^[A-Za-z0-9][A-Za-z0-9._-]*$'
          x-rule: the name of an add-on, such as vpc-cni
          maxLength: 100
        version:
          type: string
          description: "`default` or `latest` as EKS has them on each request, or an exact version. When unset, the one that runs, or else EKS's default, which then stays."
          pattern: '^(default|latest|v?[0-9][A-Za-z0-9.+_-]*)$'
          x-rule: default, latest, or a version such as v1.20.4-eksbuild.1
          maxLength: 64
        configuration_values:
          type: object
          description: The add-on's values, which the plan checks against the version's schema. They go over those that were taken over, and `null` drops one of those.
          x-go-type: json.RawMessage
        identity:
          type: string
          description: How its pods get a role. When unset, what is taken over keeps what it has, and a new add-on that needs a role gets Pod Identity, or IRSA where that cannot serve.
          enum: [pod_identity, irsa, none]
        role_arn:
          type: string
          description: An existing role, in place of one that Fitout makes from EKS's recommended policies.
          pattern: '^arn:aws[a-z-]*:iam::[0-9]{12}:role/([A-Za-z0-9_+=,.@-]+/)*[A-Za-z0-9_+=,.@-]{1,64}$'
          x-rule: the ARN of an IAM role
          maxLength: 2048
        preserve:
          type: boolean
          description: Leave the software running when the enablement is removed. When unset, it is on for `vpc-cni`, `coredns`, `kube-proxy`, the Pod Identity agent, and what was self-managed. A removal can give it too.
        probe:
          type: boolean
          default: true
          description: After a change to `vpc-cni`, `coredns` or `kube-proxy`, prove that a new pod reaches the API server and resolves a name.
        tags:
          type: object
          description: Tags for the add-on and its roles.
          additionalProperties: {type: string}
        waivers: {type: array, maxItems: 200, items: {$ref: "#/components/schemas/Waiver"}, description: "Blockers to accept, each by its `code` and `object`, with a `reason` for the approver."}
        manage_kubernetes:
          type: boolean
          default: true
          description: "`false` never connects to the cluster, so it finds no self-managed copy or hand edit, and goes by EKS's word on health."
        force_conflicts:
          type: boolean
          default: false
          description: Have EKS overwrite a conflicting field even where the plan has found none, in place of failing.
        ready_timeout:
          type: string
          default: 10m
          description: How long the pods of each version may take to become ready before the run fails.
          pattern: '^[1-9][0-9]{0,2}[sm]$'
          x-rule: a duration such as 90s or 10m
    AddonOutputs:
      type: object
      required: [version]
      properties:
        version: {type: string, description: The add-on's version.}
        addon_arn: {type: string, description: Its ARN.}
        role_arns: {type: array, items: {type: string}, description: "The roles that the add-on gives its pods, if any."}
    ADOTSpec:
      type: object
      x-common: [collectors, enable_cert_manager, tags]
      description: |
        The operator of AWS Distro for OpenTelemetry, and collectors. `{}` installs the operator as an EKS add-on, with what it needs.
        The fields for the operator are named as in the `adot-operator` module of terraform-aws-observability-accelerator.
      additionalProperties: false
      example:
        collectors:
          traces: {}
          logs: {retention_days: 30}
      properties:
        enable_amazon_eks_adot:
          type: boolean
          description: Install the operator as an EKS add-on. When unset, it is on unless `enable_opentelemetry_operator` is. With both off, collectors use an operator that is already there.
        addon_config: {$ref: "#/components/schemas/ADOTAddonConfig"}
        enable_opentelemetry_operator:
          type: boolean
          default: false
          description: Install the operator from its Helm chart instead.
        helm_config: {$ref: "#/components/schemas/ADOTHelmConfig"}
        enable_cert_manager:
          type: boolean
          default: true
          description: Install cert-manager if the cluster has none. The add-on needs it. Without it the chart makes a certificate that lasts a year.
        cert_manager: {$ref: "#/components/schemas/CertManagerConfig"}
        collectors: {$ref: "#/components/schemas/Collectors"}
        scheduling: {$ref: "#/components/schemas/Scheduling"}
        tags:
          type: object
          description: Tags for the add-on, and for the collectors' roles, policies and associations.
          additionalProperties: {type: string}
        manage_kubernetes:
          type: boolean
          default: true
          description: "`false` manages only the AWS resources, never connects to the cluster, and gives the Kubernetes part in the outputs. What Fitout had made in the cluster stays."
        force_conflicts:
          type: boolean
          default: false
          description: Take back the fields of Fitout's own Kubernetes objects that someone else has changed.
        ready_timeout:
          type: string
          default: 5m
          description: How long each part may take to become ready before the run fails.
          pattern: '^[1-9][0-9]{0,2}[sm]$'
          x-rule: a duration such as 90s or 10m
    ADOTAddonConfig:
      type: object
      description: Settings of the EKS add-on.
      default: {}
      additionalProperties: false
      properties:
        addon_version:
          type: string
          description: The exact version.
          pattern: '^v[0-9]{1,4}\.[0-9]{1,4}\.[0-9]{1,4}-eksbuild\.[0-9]{1,4}$'
          x-rule: a version such as v0.151.0-eksbuild.2
        most_recent:
          type: boolean
          description: Without `addon_version`, `true` takes the newest version on every request, and `false` EKS's default. When unset, the newest at first, which then stays.
        resolve_conflicts:
          type: string
          default: OVERWRITE
          description: What EKS does with a field of the add-on's objects that someone has changed.
          enum: [NONE, OVERWRITE, PRESERVE]
        service_account_role_arn:
          type: string
          description: An existing role for the operator itself, which needs none.
          pattern: '^(arn:aws[a-z-]*:iam::[0-9]{12}:role/([A-Za-z0-9_+=,.@-]+/)*[A-Za-z0-9_+=,.@-]{1,64})?$'
          x-rule: the ARN of an IAM role
          maxLength: 2048
        preserve:
          type: boolean
          default: false
          description: Leave the operator running, with what it needs, when the add-on is removed.
        configuration_values:
          type: object
          description: The add-on's values. They are checked against that version's schema in the plan.
          x-go-type: json.RawMessage
        create_rbac:
          type: boolean
          description: Make the roles and bindings of `eks:addon-manager`. When unset, for v0.62.1 and earlier, which need them.
        tags:
          type: object
          description: More tags for the add-on.
          additionalProperties: {type: string}
    ADOTHelmConfig:
      type: object
      description: Settings of the operator's chart.
      default: {}
      additionalProperties: false
      properties:
        version: {$ref: "#/components/schemas/ChartVersion"}
        namespace:
          type: string
          default: opentelemetry-operator-system
          description: The namespace of the operator and the collectors.
          pattern: '^[a-z0-9]([a-z0-9-]*[a-z0-9])?$'
          x-rule: a Kubernetes namespace, of small letters, digits and -
          maxLength: 63
        values: {$ref: "#/components/schemas/ChartValues"}
    CertManagerConfig:
      type: object
      description: Settings of a cert-manager that Fitout installs.
      additionalProperties: false
      properties:
        version: {$ref: "#/components/schemas/ChartVersion"}
        values: {$ref: "#/components/schemas/ChartValues"}
    Collectors:
      type: object
      description: Each collector that is named, even as `{}`, is made, with a service account and a role of its own.
      default: {}
      additionalProperties: false
      properties:
        metrics: {$ref: "#/components/schemas/MetricsCollector"}
        traces: {$ref: "#/components/schemas/TracesCollector"}
        logs: {$ref: "#/components/schemas/LogsCollector"}
        identity:
          type: string
          default: pod_identity
          description: How the collectors get their roles. On Fargate it must be `irsa`.
          enum: [pod_identity, irsa]
        version:
          type: string
          description: The ADOT collector's version, from v0.40. When unset, the one that goes with the operator.
          pattern: '^v0\.([4-9][0-9]|[1-9][0-9]{2})\.[0-9]{1,3}$'
          x-rule: a version from v0.40.0, such as v0.48.0
    MetricsCollector:
      type: object
      description: Scrapes Prometheus metrics, and sends them to Amazon Managed Prometheus, to CloudWatch, or to both.
      additionalProperties: false
      properties:
        amp_workspace_arn:
          type: string
          description: A workspace of Amazon Managed Prometheus. It gets the metrics of annotated pods, of kubelets and of cAdvisor.
          pattern: '^arn:aws[a-z-]*:aps:[a-z0-9-]+:[0-9]{12}:workspace/ws-[A-Za-z0-9-]+$'
          x-rule: the ARN of a workspace, such as arn:aws:aps:us-west-2:123456789012:workspace/ws-1234
          maxLength: 256
        cloudwatch:
          type: boolean
          description: Send the metrics of annotated pods to CloudWatch. When unset, it is on unless there is a workspace.
        scrape_interval:
          type: string
          default: 60s
          description: How often each target is scraped.
          pattern: '^([1-9][0-9]{1,2}s|[1-9][0-9]?m)$'
          x-rule: a duration from 10s, such as 30s or 2m
        resources: {$ref: "#/components/schemas/Resources"}
    TracesCollector:
      type: object
      description: Takes traces by OTLP, and sends them to X-Ray.
      additionalProperties: false
      properties:
        replicas: {type: integer, default: 1, description: How many pods take traces., minimum: 1, maximum: 100}
        resources: {$ref: "#/components/schemas/Resources"}
    LogsCollector:
      type: object
      description: Runs on every Linux node that is not Fargate's, and sends its containers' logs to CloudWatch Logs.
      additionalProperties: false
      properties:
        log_group_name:
          type: string
          description: When unset, `/aws/eks/`, the cluster's name and `/containers`. Each node has a stream.
          pattern: '^[A-Za-z0-9._/#-]+$'
          x-rule: "letters, digits and . _ / # -"
          maxLength: 512
        retention_days:
          type: integer
          description: Set on the log group when the collector makes it, to a number that CloudWatch allows. When unset, logs never expire.
          minimum: 1
          maximum: 3653
        resources: {$ref: "#/components/schemas/Resources"}
    ADOTOutputs:
      type: object
      description: One is missing where its part is not wanted.
      properties:
        namespace: {type: string, description: The namespace of the operator and the collectors.}
        addon_version: {type: string, description: The add-on's version.}
        addon_arn: {type: string, description: The add-on's ARN.}
        chart_version: {type: string, description: The version of the operator's chart.}
        cert_manager_version: {type: string, description: The version of a cert-manager that Fitout installs.}
        otlp_endpoint: {type: string, description: "Where applications send traces by gRPC, for `OTEL_EXPORTER_OTLP_ENDPOINT`."}
        otlp_http_endpoint: {type: string, description: The same by HTTP.}
        collectors:
          type: object
          description: The `name`, `service_account`, `role_arn` and `log_group_name` of `metrics`, `traces` and `logs`.
          additionalProperties: {$ref: "#/components/schemas/CollectorOutputs"}
        charts:
          type: array
          description: With `manage_kubernetes` off, the Helm releases to install, in order.
          items: {$ref: "#/components/schemas/ChartRelease"}
        manifests: {type: string, description: "With `manage_kubernetes` off, the objects to apply, as YAML."}
    CollectorOutputs:
      type: object
      required: [name, service_account, role_arn]
      properties:
        name: {type: string}
        service_account: {type: string}
        role_arn: {type: string}
        log_group_name: {type: string}

    ClusterAccessSpec:
      type: object
      x-common: [principal_arn, access, namespaces]
      description: Access to the cluster's Kubernetes API for one IAM role or user, by an EKS access entry.
      additionalProperties: false
      required: [principal_arn, access]
      example:
        principal_arn: arn:aws:iam::123456789012:role/shop-developers
        access: edit
        namespaces: [shop, shop-jobs]
      properties:
        principal_arn:
          type: string
          description: The IAM role or user, which must exist. One of another account needs its path. Required.
          maxLength: 640
        access:
          type: string
          description: "`view` reads all but Secrets, `edit` runs workloads and reads Secrets, `admin` also manages Roles, and `cluster-admin` can do anything. Required."
          enum: [view, edit, admin, cluster-admin]
        namespaces:
          type: array
          description: Where the access applies, as names or as patterns such as `shop-*`. When unset, the whole cluster.
          minItems: 1
          maxItems: 50
          uniqueItems: true
          items:
            type: string
            pattern: '^[a-z0-9*]([a-z0-9*-]*[a-z0-9*])?$'
            x-rule: a Kubernetes namespace, of small letters, digits and -, with * as a wildcard
            maxLength: 63
        enable_access_entries:
          type: boolean
          default: false
          description: Move a `CONFIG_MAP` cluster to `API_AND_CONFIG_MAP`. That cannot be undone.
    ClusterAccessOutputs:
      type: object
      required: [principal_arn, access_entry_arn, policy_arn, username, kubernetes_groups, kubeconfig_command]
      properties:
        principal_arn: {type: string, description: "The role or user, with its path."}
        access_entry_arn: {type: string, description: The access entry's ARN.}
        policy_arn: {type: string, description: The ARN of the EKS access policy.}
        username: {type: string, description: What Kubernetes calls the principal.}
        kubernetes_groups: {type: array, description: The access entry's groups., items: {type: string}}
        kubeconfig_command: {type: string, description: "Writes a kubeconfig, when it is run as the principal. That needs `eks:DescribeCluster`."}
    WorkloadIdentitySpec:
      type: object
      x-common: [namespace, service_account, preset, s3, policies, statements, mode, restart_workloads]
      description: An IAM role for the pods of one service account. It may do all that `preset`, `policies` and `statements` allow.
      additionalProperties: false
      required: [namespace, service_account]
      example:
        namespace: shop
        service_account: uploader
        preset: s3
        s3: {buckets: [shop-uploads], access: write}
      properties:
        namespace:
          type: string
          description: The service account's namespace. Required.
          pattern: '^[a-z0-9]([a-z0-9-]*[a-z0-9])?$'
          x-rule: a Kubernetes namespace, of small letters, digits and -
          maxLength: 63
        service_account:
          type: string
          description: The service account, which need not exist yet. Required.
          pattern: '^[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$'
          x-rule: a Kubernetes name, of small letters, digits, . and -
          maxLength: 253
        mode:
          type: string
          description: How pods get the role. When unset, as they do now; at first by Pod Identity, unless they run on Fargate or Windows, or already have IRSA.
          enum: [pod_identity, irsa]
        preset:
          type: string
          description: The permissions for a common job.
          enum: [s3, sqs, efs, cluster-autoscaler, ebs-csi, efs-csi, external-dns, external-secrets, load-balancer-controller]
        s3: {$ref: "#/components/schemas/S3Preset"}
        sqs: {$ref: "#/components/schemas/QueuePreset"}
        efs: {$ref: "#/components/schemas/FileSystemPreset"}
        ebs_csi: {$ref: "#/components/schemas/VolumeDriverPreset"}
        external_dns: {$ref: "#/components/schemas/ExternalDNSPreset"}
        external_secrets: {$ref: "#/components/schemas/ExternalSecretsPreset"}
        policies:
          type: array
          description: The ARNs of managed policies to attach. A policy's own text goes into `statements`.
          maxItems: 10
          items: {$ref: "#/components/schemas/PolicyARN"}
        statements:
          type: array
          description: IAM statements, for a policy of the role's own. A policy or its statements in IAM's own JSON will do too.
          maxItems: 200
          items: {$ref: "#/components/schemas/PolicyStatement"}
        resource_accounts:
          type: object
          description: The account of a bucket or a hosted zone, by its name or id, since its ARN names none. Another account's gets a policy for its owner.
          maxProperties: 200
          additionalProperties: {type: string, pattern: '^[0-9]{12}$', x-rule: an account id of 12 digits}
        target_role_arn:
          type: string
          description: A role in any account that the pods get in the end. Fitout's role may then assume it, and EKS chains the two. Only for Pod Identity.
          pattern: '^arn:aws[a-z-]*:iam::[0-9]{12}:role/([A-Za-z0-9_+=,.@-]+/)*[A-Za-z0-9_+=,.@-]{1,64}$'
          x-rule: the ARN of an IAM role
          maxLength: 2048
        disable_session_tags:
          type: boolean
          default: false
          description: Have Pod Identity put no tags on sessions, as for `PackedPolicyTooLarge`. The role's trust can then name only the cluster.
        role_name:
          type: string
          description: The role's exact name, which cannot change later. When unset, the service account, namespace and cluster, with a hash.
          pattern: '^[A-Za-z0-9_+=,.@-]+$'
          x-rule: letters, digits and _ + = , . @ -
          maxLength: 64
        trust_any_association:
          type: boolean
          default: false
          description: Trust Pod Identity with no condition on cluster, namespace or service account, as most roles that are adopted do.
        restart_workloads:
          type: boolean
          default: false
          description: Roll the Deployments, StatefulSets and DaemonSets whose pods lack the credentials.
        tags:
          type: object
          description: Tags for the role, its policies and the association.
          additionalProperties: {type: string}
        manage_kubernetes:
          type: boolean
          default: true
          description: "`false` manages only the AWS resources, never connects to the cluster, and gives the Kubernetes part in the outputs. What Fitout had made in the cluster stays."
        force_conflicts:
          type: boolean
          default: false
          description: Take back Fitout's own annotation if someone else has changed it.
        ready_timeout:
          type: string
          default: 5m
          description: How long each restart may take before the run fails.
          pattern: '^[1-9][0-9]{0,2}[sm]$'
          x-rule: a duration such as 90s or 10m
    CustomerKeyARN:
      type: string
      description: The customer key that encrypts the data.
      pattern: '^arn:aws[a-z-]*:kms:[a-z0-9-]+:[0-9]{12}:key/[A-Za-z0-9-]+$'
      x-rule: the ARN of a KMS key, not of an alias
      maxLength: 256
    S3Preset:
      type: object
      description: Settings of the preset `s3`, which requires them.
      additionalProperties: false
      required: [buckets]
      properties:
        buckets:
          type: array
          description: The buckets' names. Required.
          minItems: 1
          maxItems: 100
          items:
            type: string
            pattern: '^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$'
            x-rule: a bucket's name, of 3 to 63 small letters, digits, . and -
        prefixes:
          type: array
          description: Only the keys that start with one of these, such as `reports/`, in each bucket. They are plain text, with no wildcards.
          minItems: 1
          maxItems: 20
          items:
            type: string
            pattern: '^[!-.0-~¡-ÿ][ -~¡-ÿ]*$'
            x-rule: the start of a key, such as reports/, in Latin-1 characters and with no slash before it
            maxLength: 256
        access:
          type: string
          default: read
          description: "`write` includes reading and deleting."
          enum: [read, write]
        kms_key_arn: {$ref: "#/components/schemas/CustomerKeyARN"}
    VolumeDriverPreset:
      type: object
      description: Settings of the preset `ebs-csi`.
      additionalProperties: false
      properties:
        kms_key_arns:
          type: array
          description: Customer keys that encrypt volumes, the account's default key included if it is one.
          maxItems: 20
          items: {$ref: "#/components/schemas/CustomerKeyARN"}
    QueuePreset:
      type: object
      description: Settings of the preset `sqs`, which requires `consume`, `send` or both.
      additionalProperties: false
      properties:
        consume:
          type: array
          description: The queues from which it receives and deletes messages, by name or ARN.
          maxItems: 50
          items: {$ref: "#/components/schemas/QueueNameOrARN"}
        send:
          type: array
          description: The queues to which it sends messages, by name or ARN.
          maxItems: 50
          items: {$ref: "#/components/schemas/QueueNameOrARN"}
        kms_key_arns:
          type: array
          description: Customer keys that encrypt the queues.
          maxItems: 20
          items: {$ref: "#/components/schemas/CustomerKeyARN"}
    QueueNameOrARN:
      type: string
      pattern: '^(arn:aws[a-z-]*:sqs:[a-z0-9-]+:[0-9]{12}:)?[A-Za-z0-9_-]{1,80}(\.fifo)?$'
      x-rule: a queue's name or ARN, not its URL
      maxLength: 256
    FileSystemPreset:
      type: object
      description: Settings of the preset `efs`, which requires them. It is for whoever mounts, which for a volume is the driver's `efs-csi-node-sa`.
      additionalProperties: false
      required: [file_systems]
      properties:
        file_systems:
          type: array
          description: The file systems, by id or ARN. Required.
          minItems: 1
          maxItems: 50
          items:
            type: string
            pattern: '^(arn:aws[a-z-]*:elasticfilesystem:[a-z0-9-]+:[0-9]{12}:file-system/)?fs-[0-9a-f]{8,40}$'
            x-rule: a file system's id, such as fs-0123456789abcdef0, or its ARN
            maxLength: 256
        access:
          type: string
          default: read
          description: "`write` includes reading. Neither is access as root."
          enum: [read, write]
        access_points:
          type: array
          description: Only through these access points, by id or ARN.
          minItems: 1
          maxItems: 20
          items:
            type: string
            pattern: '^(arn:aws[a-z-]*:elasticfilesystem:[a-z0-9-]+:[0-9]{12}:access-point/)?fsap-[0-9a-f]{8,40}$'
            x-rule: an access point's id, such as fsap-0123456789abcdef0, or its ARN
            maxLength: 256
    ExternalDNSPreset:
      type: object
      description: Settings of the preset `external-dns`, which requires them.
      additionalProperties: false
      required: [hosted_zones]
      properties:
        hosted_zones:
          type: array
          description: The hosted zones whose records it may change, by id or ARN. Required.
          minItems: 1
          maxItems: 100
          items:
            type: string
            pattern: '^(arn:aws[a-z-]*:route53:::hostedzone/|/hostedzone/)?Z[A-Z0-9]{1,31}$'
            x-rule: a hosted zone's id, such as Z0123456789ABCDEFGHIJ, or its ARN, not its domain
            maxLength: 128
    ExternalSecretsPreset:
      type: object
      description: Settings of the preset `external-secrets`, which requires `secrets`, `parameters` or both.
      additionalProperties: false
      properties:
        secrets:
          type: array
          description: Secrets of Secrets Manager, by name or ARN. A `*` at the end makes it a prefix, as in `shop/*`.
          maxItems: 100
          items:
            type: string
            pattern: '^(arn:aws[a-z-]*:secretsmanager:[a-z0-9-]+:[0-9]{12}:secret:)?[A-Za-z0-9/_+=.@!-]+\*?$'
            x-rule: a secret's name or ARN, or the start of one and then *
            maxLength: 640
        parameters:
          type: array
          description: Parameters of Parameter Store, by name or ARN. A `*` at the end makes it a prefix, as in `/shop/*`.
          maxItems: 100
          items:
            type: string
            pattern: '^(arn:aws[a-z-]*:ssm:[a-z0-9-]+:[0-9]{12}:parameter/|/)?[A-Za-z0-9_.-][A-Za-z0-9_./-]*\*?$'
            x-rule: a parameter's name or ARN, or the start of one and then *
            maxLength: 1011
        find:
          type: boolean
          default: false
          description: Allow the searches of `dataFrom.find`. They show the names and tags of all that the account has, and no more values.
        kms_key_arns:
          type: array
          description: Customer keys that encrypt them.
          maxItems: 20
          items: {$ref: "#/components/schemas/CustomerKeyARN"}
    OwnerPolicy:
      type: object
      description: What the owner of a resource has to add before the pods can use it.
      required: [resource, account, type, policy]
      properties:
        resource: {type: string, description: The ARN of what gets the policy.}
        account: {type: string, description: The account that it is in.}
        type: {type: string, description: "`resource`, or for a role `trust` or `permissions`."}
        policy: {type: string, description: "A policy document as JSON text, whose statements go beside those that are there."}
    WorkloadIdentityOutputs:
      type: object
      required: [role_arn, role_name, mode, namespace, service_account]
      properties:
        role_arn: {type: string, description: The role's ARN.}
        role_name: {type: string, description: The role's name.}
        mode: {type: string, description: "`pod_identity` or `irsa`."}
        namespace: {type: string, description: The service account's namespace.}
        service_account: {type: string, description: The service account.}
        manifests: {type: string, description: "For IRSA with `manage_kubernetes` off, the annotated service account, as YAML."}
        target_role_arn: {type: string, description: "The role that the pods get in the end, if the spec has one."}
        external_id: {type: string, description: "With a target role, the association's external id, which that role's trust policy can test."}
        owner_policies:
          type: array
          description: The policies to hand to the owners of the target role, and of resources in other accounts.
          x-go-type-skip-optional-pointer: false
          items: {$ref: "#/components/schemas/OwnerPolicy"}
