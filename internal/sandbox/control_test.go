package sandbox_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws/middleware"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
)

// send makes an unsigned request.
func send(t *testing.T, a *sandboxtest.Account, method, path, body string) (status int, answer []byte) {
	t.Helper()
	response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(t.Context(), method, a.Sandbox.URL()+path, strings.NewReader(body))))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	return response.StatusCode, must(io.ReadAll(response.Body))
}

func decode[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatalf("decode %s: %v", data, err)
	}
	return value
}

func TestCallLogHasTheRequestIDsThatTheClientSaw(t *testing.T) {
	a, ctx := newAccount(t), t.Context()
	a.ForgetCalls()
	cfg := worker(a)
	created, _ := middleware.GetRequestIDMetadata(must(iam.NewFromConfig(cfg).CreateRole(ctx, roleInput("r"))).ResultMetadata)
	described, _ := middleware.GetRequestIDMetadata(must(ec2.NewFromConfig(cfg).DescribeSubnets(ctx, nil)).ResultMetadata)
	queued, _ := middleware.GetRequestIDMetadata(must(sqs.NewFromConfig(cfg).CreateQueue(ctx, &sqs.CreateQueueInput{QueueName: new("q")})).ResultMetadata)
	conflict, _ := errors.AsType[*awshttp.ResponseError](errOf(iam.NewFromConfig(cfg).CreateRole(ctx, roleInput("r"))))
	missing, _ := errors.AsType[*awshttp.ResponseError](errOf(eks.NewFromConfig(cfg).DescribeCluster(ctx, &eks.DescribeClusterInput{Name: new("c")})))

	want := []sandbox.Call{
		{Service: "iam", Operation: "CreateRole", Write: true, RequestID: created, Status: 200},
		{Service: "ec2", Operation: "DescribeSubnets", RequestID: described, Status: 200},
		{Service: "sqs", Operation: "CreateQueue", Write: true, RequestID: queued, Status: 200},
		{Service: "iam", Operation: "CreateRole", Write: true, RequestID: conflict.RequestID, Status: 409},
		{Service: "eks", Operation: "DescribeCluster", RequestID: missing.RequestID, Status: 404},
	}
	for i := range want {
		want[i].Account, want[i].Session = a.ID, "worker-1"
	}
	path := "/_sandbox/calls?account=" + a.ID
	_, listed := send(t, a, http.MethodGet, path, "")
	got := decode[[]sandbox.Call](t, listed)
	for i := range min(len(got), len(want)) {
		want[i].Time = got[i].Time
	}
	wantEqual(t, "calls", got, want)

	send(t, a, http.MethodDelete, path, "")
	_, listed = send(t, a, http.MethodGet, path, "")
	wantEqual(t, "calls once cleared", string(listed), "[]\n")
}

func TestFaultsOverHTTP(t *testing.T) {
	a := newAccount(t)
	list := func() error { return errOf(iam.NewFromConfig(worker(a)).ListRoles(t.Context(), nil)) }
	byID := func(id int) string { return fmt.Sprint("/_sandbox/faults/", id) }
	byAccount := func(int) string { return "/_sandbox/faults?account=" + a.ID }
	for _, path := range []func(int) string{byID, byAccount} {
		status, answer := send(t, a, http.MethodPost, "/_sandbox/faults", `{"effect":"deny","service":"iam","account":"`+a.ID+`"}`)
		wantEqual(t, "status", status, http.StatusCreated)
		wantRefusal(t, list(), "AccessDenied", "iam:ListRoles")
		send(t, a, http.MethodDelete, path(decode[struct{ ID int }](t, answer).ID), "")
		wantEqual(t, "error once removed", list(), nil)
	}
	for _, body := range []string{``, `{"effect":"fire"}`, `{"effect":"lag"}`, `{"effect":"lag","delay":"soon"}`, `{"effect":"deny","service":"s4"}`, `{"effect":"deny","tims":1}`} {
		status, _ := send(t, a, http.MethodPost, "/_sandbox/faults", body)
		wantEqual(t, "status for "+body, status, http.StatusBadRequest)
	}
}

func TestCallsThatAreNotServed(t *testing.T) {
	a := newAccount(t)
	status, _ := send(t, a, http.MethodPost, "/", "Action=ListRoles")
	wantEqual(t, "status of an unsigned call", status, http.StatusForbidden)
	wantRefusal(t, errOf(a.EKS.ListEksAnywhereSubscriptions(t.Context(), nil)), "NotImplemented", "/eks-anywhere-subscriptions")
	simulate := &iam.SimulatePrincipalPolicyInput{PolicySourceArn: &a.RoleARN, ActionNames: []string{"s3:GetObject"}}
	wantRefusal(t, errOf(a.IAM.SimulatePrincipalPolicy(t.Context(), simulate)), "NotImplemented", "SimulatePrincipalPolicy")
}
