package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kube"
	eksresource "github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/store"
)

const (
	sessionName = "fitout-doctor"
	// AWS refuses a signature that is five minutes out. The SDK makes up for that, but not in a token for Kubernetes.
	allowedAWSSkew = time.Minute
)

func checkIdentity(ctx context.Context, connector *cloud.Connector) []Check {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	asked := time.Now()
	caller, err := connector.Connect(cloud.Route{Region: cmp.Or(connector.Region(), "us-east-1")}, "").STS.GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil {
		return []Check{explained("aws_identity", Failed, err).
			WithRemedy("Give Fitout credentials and AWS_REGION, as for any AWS program, and a way through the network to STS.")}
	}
	clock := NewCheck("aws_clock", OK, "It agrees with this machine's.")
	if theirs, told := awsmiddleware.GetServerTime(caller.ResultMetadata); !told {
		clock = NewCheck("aws_clock", Skipped, "STS did not say what time it is.")
	} else if skew := skewOf(theirs, asked); skew > allowedAWSSkew {
		clock = NewCheck("aws_clock", Warning, "It is %s from this machine's.", skew.Round(time.Second)).WithRemedy("Have this machine keep time by NTP.")
	}
	return []Check{NewCheck("aws_identity", OK, "%s", aws.ToString(caller.Arn)), clock}
}

func checkClusters(ctx context.Context, options Options) ([]Check, error) {
	clusters, err := store.New(options.Pool).ListLiveClusters(ctx)
	if err != nil {
		return []Check{readFailed("clusters", err)}, nil
	}
	if clusters, err = chosen(clusters, options.Clusters); err != nil {
		return nil, err
	}
	if len(clusters) == 0 {
		return []Check{NewCheck("clusters", Skipped, "None is registered.")}, nil
	}
	results := make([][]Check, len(clusters))
	err = cloud.Each(clusters, func(i int, cluster store.Cluster) error {
		results[i] = checkRole(ctx, options, cluster, "role", cluster.RoleARN)
		if cluster.ReadRoleARN != "" {
			results[i] = append(results[i], checkRole(ctx, options, cluster, "read_role", cluster.ReadRoleARN)...)
		}
		for j := range results[i] {
			results[i][j].Cluster = cluster.ARN
		}
		return nil
	})
	if err == nil {
		err = checkBoundaries(ctx, options, clusters, results)
	}
	return slices.Concat(results...), err
}

func chosen(clusters []store.Cluster, references []string) ([]store.Cluster, error) {
	means := func(reference string, cluster store.Cluster) bool {
		return reference == cluster.ID || reference == cluster.ARN || reference == cluster.Name
	}
	for _, reference := range references {
		if !slices.ContainsFunc(clusters, func(cluster store.Cluster) bool { return means(reference, cluster) }) {
			return nil, fmt.Errorf("no cluster %q is registered and still there", reference)
		}
	}
	return slices.DeleteFunc(clusters, func(cluster store.Cluster) bool {
		return len(references) > 0 && !slices.ContainsFunc(references, func(reference string) bool { return means(reference, cluster) })
	}), nil
}

// checkRole follows one of a cluster's roles as far as it leads: to EKS, and then into Kubernetes.
func checkRole(ctx context.Context, options Options, cluster store.Cluster, name, roleARN string) []Check {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	place, err := cloud.PlaceOf(cluster.ARN)
	if err != nil {
		return []Check{explained(name, Failed, err)}
	}
	externalID, proxyURL, err := cluster.OpenAccess(options.Keys)
	if err != nil {
		return []Check{NewCheck(name, Failed, "%v", err).WithRemedy("Give the server's --key-file.")}
	}
	route := cloud.Route{Region: cluster.Region, RoleARN: roleARN, ExternalID: externalID}
	target := cloud.Target{Clients: options.AWS.Connect(route, sessionName), Place: place, Cluster: cluster.Name}
	live, err := target.EKS.DescribeCluster(ctx, &eks.DescribeClusterInput{Name: &cluster.Name})
	switch {
	case cloud.IsAbsent(err), err == nil && !cluster.EKSCreatedAt.Equal(aws.ToTime(live.Cluster.CreatedAt).Truncate(time.Microsecond)):
		return []Check{NewCheck(name, Warning, "The cluster that was registered no longer exists.").
			WithRemedy("A request to remove each of its enablements deletes what they have left in the account.")}
	case err != nil:
		return []Check{explained(name, Failed, err)}
	}
	reach, inside := NewCheck(name, OK, "%s can describe it.", cmp.Or(roleARN, "Fitout's own identity")), name+"_kubernetes"
	// An opt-in that is off is no fault, and the check above stands whether or not IAM can be read.
	if lacks, _ := eksresource.LacksUpgrades(ctx, target, roleARN, cluster.ARN); lacks && roleARN == cluster.RoleARN {
		reach.Message += " It may not upgrade it, which takes the opt-in `upgrades`."
	}
	if options.SkipKubernetes {
		return []Check{reach}
	}
	// Only a warning, since a plan of AWS resources never goes inside.
	if err := readKubernetes(ctx, kube.Connect(target, proxyURL)); err != nil {
		return []Check{reach, explained(inside, Warning, err)}
	}
	return []Check{reach, NewCheck(inside, OK, "It can list nodes and pods.")}
}

func readKubernetes(ctx context.Context, cluster *kube.Cluster) error {
	client, err := cluster.Clientset(ctx)
	if err != nil {
		return err
	}
	if _, err := client.CoreV1().Nodes().List(ctx, metav1.ListOptions{Limit: 1}); err != nil {
		return err
	}
	_, err = client.CoreV1().Pods("").List(ctx, metav1.ListOptions{Limit: 1})
	return err
}

func explained(name string, status Status, err error) Check {
	for _, classify := range []func(error) (cloud.Failure, bool){cloud.Classify, kube.Classify} {
		if failure, known := classify(err); known {
			return NewCheck(name, status, "%s", failure.Message).WithRemedy(failure.Remedy)
		}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return NewCheck(name, status, "There was no answer in %s.", checkTimeout).WithRemedy("Check the network.")
	}
	return NewCheck(name, status, "%v", err)
}
