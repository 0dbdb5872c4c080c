package sandbox

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/fitout-eks/fitout/internal/sandbox/eks"
	"github.com/fitout-eks/fitout/internal/sandbox/wire"
)

// handler serves the control routes and every AWS service. AWS calls run under the sandbox's own context and not the
// client's, because AWS finishes a call whose client has gone.
func (s *Sandbox) handler(running context.Context) http.Handler {
	control := s.controlRoutes()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/_sandbox/") {
			control.ServeHTTP(w, r)
			return
		}
		s.serveAWS(running, w, r)
	})
}

func (s *Sandbox) serveAWS(ctx context.Context, w http.ResponseWriter, r *http.Request) {
	req, err := wire.Read(r)
	if err != nil {
		wire.Refusal("", err).Send(w, uuid.NewString())
		return
	}
	if req.Service == "eks" {
		req.Operation = eks.Operation(req)
	}
	who := s.sessions.identify(req.AccessKey)
	req.Account, req.Caller = who.account, who.principal(req.Partition())

	call := newCall(req, who)
	if who.standIn {
		s.answerOrRefuse(ctx, req, who, nil).Send(w, call.RequestID)
		return
	}
	passage := s.arrive(ctx, call)
	if len(passage.struck.with(ShortPages)) > 0 {
		req.PageSize = 1
	}
	answer := s.answerOrRefuse(ctx, req, who, passage.struck)
	passage.served(r.Context(), answer.Status)
	answer.Send(w, call.RequestID)
}

func (s *Sandbox) answerOrRefuse(ctx context.Context, req *wire.Request, who caller, struck strikes) *wire.Response {
	answer, err := s.answer(ctx, req, who, struck)
	if err != nil {
		return wire.Refusal(req.Service, err)
	}
	return answer
}

// answer makes the call, unless a fault refuses it.
func (s *Sandbox) answer(ctx context.Context, req *wire.Request, who caller, struck strikes) (*wire.Response, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	switch outcome := struck.outcome(); {
	case outcome.is(Throttle):
		return nil, throttled(req.Service)
	case outcome.is(ServerError):
		return nil, serverError(req.Service)
	case outcome.is(Deny):
		return nil, denied(req, who)
	}
	if err := s.authorize(ctx, req, who); err != nil {
		return nil, err
	}

	if req.IsWrite() && slices.Contains([]string{"ec2", "iam", "kms"}, req.Service) {
		defer s.eks.AccountChanged(req.Account)
	}
	view := view{faults: &s.faults, account: who.account, session: who.session}
	switch {
	case req.Service == "eks":
		return s.eks.Serve(ctx, req, view)
	case req.Service == "autoscaling":
		return s.eks.ServeAutoScaling(ctx, req)
	case req.Service == "cloudwatch":
		return s.alarms.Serve(req)
	case req.Service == "iam":
		return s.serveIAM(ctx, req, view, struck.with(Lag))
	case req.Service == "ssm" && req.Operation == "GetParameter":
		return s.serveParameter(ctx, req, view)
	case req.Service == "sts" && req.Operation == "AssumeRole":
		return s.assumeRole(ctx, req, who)
	case req.Service == "sts" && req.Operation == "GetCallerIdentity":
		return callerIdentity(req, who)
	default:
		return s.moto.Serve(ctx, req)
	}
}
