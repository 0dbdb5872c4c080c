package httpapi

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service"
)

// NewOperatorClient calls the API within this process, with no token. It is for commands that hold the database itself,
// so that they get the same checks, audit and answers as any other caller. Nothing of it can be put on a listener.
func NewOperatorClient(services *service.Services, log *slog.Logger) (*api.Client, error) {
	s := &server{services: services, log: log, identify: func(context.Context, string, string, string) (auth.Caller, error) { return auth.Operator, nil }}
	return api.NewClient("http://localhost", api.WithHTTPClient(inProcess{s.routes()}))
}

type inProcess struct{ handler http.Handler }

func (p inProcess) Do(request *http.Request) (*http.Response, error) {
	if request.Body == nil {
		request.Body = http.NoBody
	}
	answer := httptest.NewRecorder()
	p.handler.ServeHTTP(answer, request)
	return answer.Result(), nil
}
