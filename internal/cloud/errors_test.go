package cloud_test

import (
	"strings"
	"testing"

	"github.com/aws/smithy-go"

	"github.com/fitout-eks/fitout/internal/cloud"
)

func TestAnswersThatTheirStatusDoesNotExplain(t *testing.T) {
	for _, test := range []struct {
		operation, code, message string
		class                    cloud.Class
		refused                  bool
		remedy                   string
	}{
		{"CreateRole", "RequestTimeout", "", cloud.Retry, false, "recovered"},
		{"PutRule", "RequestTimeoutException", "", cloud.Retry, false, "recovered"},
		{"PutTargets", "InternalException", "", cloud.Retry, false, "recovered"},
		{"CreateOpenIDConnectProvider", "OpenIdIdpCommunicationError", "", cloud.Retry, false, "recovered"},
		{"CreateOrUpdateTags", "ResourceInUse", "", cloud.Wait, true, "Check"},
		{"AddRoleToInstanceProfile", "LimitExceeded", "Cannot exceed quota for InstanceSessionsPerInstanceProfile: 1", cloud.Wait, true, "Check"},
		{"CreateRole", "LimitExceeded", "Cannot exceed quota for RolesPerAccount: 1000", cloud.Final, true, "quota"},
		{"CreateAddon", "InvalidParameterException", "The role arn:aws:iam::1:role/new does not exist.", cloud.Wait, true, "Check"},
		{"CreateAddon", "InvalidParameterException", "Addon is in CREATE_FAILED state", cloud.Wait, true, "Check"},
		{"CreateAddon", "InvalidParameterException", "Addon version specified is not supported", cloud.Final, true, "in the spec"},
		{
			"CreateNodegroup", "InvalidRequestException",
			"You are not authorized to launch instances with this launch template.", cloud.Final, true, "Allow ec2:RunInstances",
		},
		{
			"CreateNodegroup", "InvalidParameterException",
			"Requested release version 1.34.0-1 is not valid for kubernetes version 1.34.", cloud.Final, true, "Retry later",
		},
		{"UpdateNodegroupVersion", "InvalidParameterException", "Requested Nodegroup release version 1.34.0-1 is invalid.", cloud.Final, true, "Retry later"},
		{"DeleteTags", "InvalidGroup.NotFound", "", cloud.Wait, true, "Check"},
		{"DeleteTags", "InvalidSubnetID.NotFound", "", cloud.Wait, true, "Check"},
		{"DeleteTags", "ValidationError", "Group eks-1 not found", cloud.Wait, true, "Check"},
		{"UntagResource", "NotFoundException", "", cloud.Wait, true, "Check"},
		{"CreateTags", "InvalidGroup.NotFound", "", cloud.Final, true, "in the spec"},
		{"AssumeRole", "ExpiredToken", "", cloud.Final, true, "credentials"},
		{"AssumeRole", "InvalidClientTokenId", "", cloud.Final, true, "Fitout's own account"},
		{"AssumeRole", "RegionDisabledException", "", cloud.Final, true, "Activate STS"},
	} {
		failure, _ := cloud.Classify(&smithy.OperationError{
			OperationName: test.operation, Err: &smithy.GenericAPIError{Code: test.code, Message: test.message},
		})
		if failure.Class != test.class || failure.Refused != test.refused || !strings.Contains(failure.Remedy, test.remedy) {
			t.Errorf("%s from %s is classified as %+v", test.code, test.operation, failure)
		}
	}
}

func TestADeniedUpgradeNamesTheOptIn(t *testing.T) {
	failure, _ := cloud.Classify(&smithy.OperationError{
		ServiceID: "EKS", OperationName: "UpdateClusterVersion", Err: &smithy.GenericAPIError{Code: "AccessDeniedException"},
	})
	if !strings.Contains(failure.Remedy, "`upgrades = true`") {
		t.Errorf("it is classified as %+v", failure)
	}
}
