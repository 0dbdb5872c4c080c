package planner

import (
	"strings"
	"testing"
	"time"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/resource/eks"
)

func TestTheAssessmentWarnsAheadOfEachDate(t *testing.T) {
	standardEnd := time.Date(2026, 12, 2, 0, 0, 0, 0, time.UTC)
	versions := eks.KubernetesVersions{{Name: "1.34", StandardEndsAt: standardEnd, ExtendedEndsAt: standardEnd.AddDate(1, 0, 0)}}
	for name, c := range map[string]struct {
		version, partition string
		policy             ekstypes.SupportType
		days               int
		code, says         string
	}{
		"long before":                       {"1.34", "aws", "", -91, "", ""},
		"within the notice":                 {"1.34", "aws", "EXTENDED", -90, "support_ending", "ends on 2026-12-02. From then on the cluster costs $365 a month more"},
		"in extended support":               {"1.34", "aws", "", 0, "extended_support", "`fitout upgrade create shop --to 1.35`"},
		"where there is no price":           {"1.34", "aws-us-gov", "", 0, "extended_support", "several times the standard price"},
		"near the end of extended support":  {"1.34", "aws", "", 300, "forced_upgrade", "ends on 2027-12-02"},
		"after it":                          {"1.34", "aws", "", 365, "forced_upgrade", "At any time now"},
		"the policy STANDARD, long before":  {"1.34", "aws", "STANDARD", -91, "", ""},
		"the policy STANDARD, near its day": {"1.34", "aws", "STANDARD", -10, "forced_upgrade", "From 2026-12-02"},
		"older than all that EKS lists":     {"1.28", "aws", "", 0, "forced_upgrade", "no longer supports Kubernetes 1.28"},
		"newer than all that EKS lists":     {"1.35", "aws", "", 0, "support_unknown", "lists no support dates"},
	} {
		t.Run(name, func(t *testing.T) {
			now := standardEnd.AddDate(0, 0, c.days)
			live := &ekstypes.Cluster{
				Version: &c.version, Arn: new("arn:" + c.partition + ":eks:region:111111111111:cluster/shop"), UpgradePolicy: &ekstypes.UpgradePolicyResponse{SupportType: c.policy},
			}
			var code, says string
			for _, finding := range checkSupport("shop", c.version, SupportTerms(live, versions, now).Standing(c.version, now)) {
				code, says = code+finding.Code, finding.Message+" "+finding.Remedy
			}
			if code != c.code || !strings.Contains(says, c.says) {
				t.Errorf("got %s: %s\nwant %s: %s", code, says, c.code, c.says)
			}
		})
	}
}
