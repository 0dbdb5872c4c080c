package main

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

type clusterOptions struct {
	dir, name, region, version, like, legacyGroup string
}

func clusterCommand() *cobra.Command {
	var options clusterOptions
	cmd := &cobra.Command{
		Use:   "cluster",
		Short: "Create an EKS cluster with a small node group in a running sandbox, and print its ARN",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			arn, err := createCluster(cmd.Context(), options)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), arn)
			return err
		},
	}
	requiredFlag(cmd, &options.dir, "dir", "directory of the running sandbox")
	requiredFlag(cmd, &options.name, "name", "name of the cluster")
	cmd.Flags().StringVar(&options.region, "region", sandbox.DefaultRegion, "region of the cluster")
	cmd.Flags().StringVar(&options.version, "version", scene.KubernetesVersion, "Kubernetes version of the cluster, its nodes and its add-ons")
	cmd.Flags().StringVar(&options.like, "like", "", fmt.Sprintf("build the cluster as a tool does: one of %v", scene.Shapes))
	cmd.Flags().StringVar(&options.legacyGroup, "legacy-group", "", "also make a group of this name whose pods reach the nodes' credentials, with the label pool=NAME")
	return cmd
}

func createCluster(ctx context.Context, options clusterOptions) (arn string, err error) {
	env, err := readEnv(options.dir)
	if err != nil {
		return "", err
	}
	s := scene.New(scene.Config(env["AWS_ENDPOINT_URL"], options.region, env["AWS_ACCESS_KEY_ID"]))
	version := func(in *eks.CreateClusterInput) { in.Version = &options.version }
	var cluster *types.Cluster
	if options.like != "" {
		cluster, err = s.ClusterLike(ctx, options.name, scene.Shape(options.like), version)
	} else if cluster, err = s.Cluster(ctx, options.name, version); err == nil {
		err = s.NodeGroup(ctx, cluster, scene.SystemGroup)
	}
	if err != nil {
		return "", err
	}
	if options.legacyGroup != "" {
		err = s.NodeGroupBeside(ctx, cluster, options.legacyGroup, func(in *eks.CreateNodegroupInput) {
			in.AmiType, in.Labels = types.AMITypesBottlerocketX8664, map[string]string{"pool": options.legacyGroup}
		})
	}
	return *cluster.Arn, err
}
