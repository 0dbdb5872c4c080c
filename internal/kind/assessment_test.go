package kind

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/aws/smithy-go"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/plan"
)

// anyKind has the spec of ADOT, and no rules of its own.
type anyKind struct{ Kind }

func (anyKind) Describe() Descriptor                  { return Descriptor{Spec: "ADOTSpec"} }
func (anyKind) Validate(json.RawMessage) input.Errors { return nil }

func TestOffers(t *testing.T) {
	ownerOf := func(enablement string) plan.Owner {
		return plan.Owner{Installation: "ins_1", Cluster: "clu_1", Enablement: enablement}
	}
	for name, c := range map[string]struct {
		owner plan.Owner
		names []string
		field string
		// want is the request's name, adopt and spec, or else a part of the remedy.
		want string
	}{
		"nobody's":                         {names: []string{"operator"}, want: `operator true {"tags":{"a":"b"}}`},
		"not under a partial one's name":   {names: []string{"partial", "operator"}, want: "operator true"},
		"nobody's, with no free name":      {names: []string{"applied"}, want: "which has the name that it would get"},
		"an enablement's":                  {owner: ownerOf("adot/applied"), want: `applied false {"ready_timeout":"1m","tags":{"a":"b"}}`},
		"a partial enablement's":           {owner: ownerOf("adot/partial"), want: "has succeeded yet"},
		"another kind's":                   {owner: ownerOf("karpenter/applied"), want: "belongs to this cluster's enablement karpenter/applied"},
		"a spec that the API would refuse": {names: []string{"operator"}, field: "unknown", want: "a spec cannot say what is there"},
	} {
		t.Run(name, func(t *testing.T) {
			a := Assessment{
				Input: Input{Owner: ownerOf("")}, Kind: anyKind{}, KindName: "adot",
				Specs: map[string]json.RawMessage{"partial": nil, "applied": json.RawMessage(`{"ready_timeout": "1m"}`)},
			}
			offer := a.OfferFor(c.owner, c.names...)
			offer.Section(cmp.Or(c.field, "tags"))["a"] = "b"
			a.Advise(offer, plan.Info("outdated", "", "It is old."))
			got := a.Advice[0].Remedy
			if request := a.Advice[0].Request; request != nil {
				got = fmt.Sprintf("%s %t %s", request.Name, request.Adopt, request.Spec)
			}
			if !strings.Contains(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAFailedReadIsASkippedCheck(t *testing.T) {
	denied := &smithy.OperationError{ServiceID: "IAM", OperationName: "GetRole", Err: &smithy.GenericAPIError{Code: "AccessDenied"}}
	for name, c := range map[string]struct {
		err    error
		remedy string
	}{
		"from AWS":        {denied, "Allow iam:GetRole"},
		"from Kubernetes": {apierrors.NewServiceUnavailable("busy"), "when the cluster has recovered"},
		"from elsewhere":  {errors.New("odd"), "please report it"},
	} {
		t.Run(name, func(t *testing.T) {
			var a Assessment
			if a.CheckRan("", "the role", c.err) || a.Advice[0].Skipped != "the role" || !strings.Contains(a.Advice[0].Remedy, c.remedy) {
				t.Errorf("got %+v", a.Advice)
			}
		})
	}
}
