package web

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/service/fleet"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/validate"
	"github.com/fitout-eks/fitout/web/form"
)

// draft is a request that is being written.
type draft struct {
	cluster targets.Cluster
	kind    string
	// enablement is set where the request is for one that is already there.
	enablement *fleet.Enablement
	// ending is the action of a request that removes or releases the enablement, and else empty.
	ending string
	form   *form.Form
	// version is that of the enablement with the name versionOf, when the form was opened.
	version   int64
	versionOf string
	// nonce tells one opening of the form from another.
	nonce string
	// checked is set once the fields have passed a check that sends nothing.
	checked bool
	// overtakenBy is the id of a request that has succeeded since the one from which this starts was made.
	overtakenBy string
	// automatic names the rules that could approve it without a person.
	automatic []string
}

func (d draft) title() string {
	switch {
	case d.ending != "":
		return requestTitle(request.View{Kind: d.kind, Name: d.enablement.Name, Action: d.ending})
	case d.enablement != nil:
		return "Change: " + enablementTitle(d.kind, d.enablement.Name)
	}
	return "New request: " + kindTitle(d.kind)
}

// body is the request as the API would take it, and the controls that cannot be read.
func (d draft) body() (map[string]any, input.Errors) {
	body, unread := d.form.Body()
	body["cluster"], body["kind"] = d.cluster.ARN, d.kind // A name may mean another cluster to another token.
	if d.enablement != nil {
		body["name"] = d.enablement.Name
	}
	if d.ending != "" {
		body["action"] = d.ending
	}
	return body, unread
}

func (d draft) asYAML() string {
	var text strings.Builder
	body, unread := d.body()
	for _, fault := range unread {
		fmt.Fprintf(&text, "# Left out, since it cannot be read: %s\n", fault.Pointer)
	}
	return text.String() + input.AsYAML(body)
}

// params checks the draft as the API checks a body.
func (d draft) params() (request.NewRequest, error) {
	body, errs := d.body()
	params, err := decodeValid[request.NewRequest](body, errs, validate.Request)
	if params.Cluster = d.cluster.ID; err == nil && params.EnablementName() == d.versionOf {
		params.Version = d.version
	}
	return params, err
}

// decodeValid takes a form's body, with the errors that reading the form has found.
func decodeValid[Params any](body any, errs input.Errors, check func(any) input.Errors) (params Params, err error) {
	if errs.Merge("", check(body)); len(errs) > 0 {
		return params, errs.OrNil()
	}
	text, err := json.Marshal(body)
	if err == nil {
		err = json.Unmarshal(text, &params)
	}
	if err != nil {
		return params, fmt.Errorf("decoding the form: %w", err)
	}
	return params, nil
}

// idempotencyKey covers what was typed, so a form that is sent twice makes one request, and one that is edited in between makes two.
func (d draft) idempotencyKey() string {
	return fmt.Sprintf("form-%x", sha256.Sum256([]byte(d.nonce+"\n"+d.asYAML())))
}

// startFrom fills the form with what an earlier request had, or what Fitout offers.
func (d draft) startFrom(params request.NewRequest) error {
	var spec map[string]any
	if len(params.Spec) > 0 {
		if err := json.Unmarshal(params.Spec, &spec); err != nil {
			return fmt.Errorf("reading the stored spec: %w", err)
		}
	}
	fields := url.Values{"name": {params.Name}, "reason": {params.Reason}}
	if params.Adopt {
		fields.Set("adopt", "true")
	}
	if d.form.Fill(fields); len(spec) > 0 {
		d.form.Show(map[string]any{"spec": spec})
	}
	return nil
}
