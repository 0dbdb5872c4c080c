package pipeline

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/fitout-eks/fitout/internal/auth"
)

// ErrIssuerDown says that a token could not be verified.
var ErrIssuerDown = errors.New("its issuer cannot be reached")

var issuerClient = &http.Client{Timeout: 4 * time.Second}

// Run is one whose token a Trust admits.
type Run struct {
	Trust  Trust
	Source auth.Source
	// Person is what the Trust's PersonClaim holds.
	Person string
}

// Verifier contacts only the issuers of its trusts, each when its first token comes.
type Verifier struct {
	Trusts []Trust

	byIssuer sync.Map
}

// IsToken tells a pipeline's token from one of Fitout's own.
func IsToken(secret string) bool { return strings.Count(secret, ".") == 2 }

// Verify takes the first trust that admits the token. Its errors complete "The token is refused, since", and hold
// nothing of a token that its issuer has not signed.
func (v *Verifier) Verify(ctx context.Context, secret string) (Run, error) {
	var unverified jwt.Claims
	if parsed, err := jwt.ParseSigned(secret, []jose.SignatureAlgorithm{jose.RS256}); err != nil || parsed.UnsafeClaimsWithoutVerification(&unverified) != nil {
		return Run{}, errors.New("it is not an OIDC token that is signed with RS256")
	}
	first := slices.IndexFunc(v.Trusts, func(trust Trust) bool { return trust.Issuer == unverified.Issuer })
	if first < 0 {
		return Run{}, errors.New("no pipeline in the server's config has its issuer")
	}
	token, err := v.verifySignature(ctx, unverified.Issuer, secret)
	if err != nil {
		return Run{}, err
	}
	var verified claims
	if err := token.Claims(&verified); err != nil {
		return Run{}, errors.New("its claims cannot be read")
	}
	for _, trust := range v.Trusts {
		if trust.Issuer == token.Issuer && trust.matches(token.Audience, verified) {
			return Run{Trust: trust, Source: trust.sourceOf(verified), Person: verified.text(trust.PersonClaim)}, nil
		}
	}
	source := v.Trusts[first].sourceOf(verified)
	return Run{}, fmt.Errorf("no pipeline in the server's config matches %.200q at %.200q, with the audience %.200q",
		source.Repository, source.Ref, strings.Join(token.Audience, " "))
}

func (v *Verifier) verifySignature(ctx context.Context, issuer, secret string) (*oidc.IDToken, error) {
	known, discovered := v.byIssuer.Load(issuer)
	if !discovered {
		provider, err := oidc.NewProvider(oidc.ClientContext(ctx, issuerClient), issuer)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrIssuerDown, err)
		}
		known, _ = v.byIssuer.LoadOrStore(issuer, provider.Verifier(&oidc.Config{SkipClientIDCheck: true})) // Each trust has its own audience.
	}
	token, err := known.(*oidc.IDTokenVerifier).Verify(ctx, secret)
	switch _, expired := errors.AsType[*oidc.TokenExpiredError](err); {
	case err == nil:
		return token, nil
	case expired:
		return nil, errors.New("it has expired")
	case strings.Contains(err.Error(), "fetching keys"): // The library keeps only the text of that error.
		return nil, fmt.Errorf("%w: %w", ErrIssuerDown, err)
	}
	return nil, errors.New("its signature or its time of issue is not valid")
}
