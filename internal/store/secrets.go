package store

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/store/secret"
)

// firstSealedSchema is that of the migration which marks each secret with plainMark, for reseal to encrypt.
const (
	firstSealedSchema = 5
	plainMark         = "plain:"
)

// Secret is one stored value, and what it belongs to.
type Secret = ListSecretsRow

func (s Secret) String() string { return fmt.Sprintf("the %s of the %s %s", s.Field, s.Owner, s.Name) }

func (s Secret) open(keys secret.Keys) (string, error) {
	if value, isPlain := strings.CutPrefix(s.Value, plainMark); isPlain {
		return value, nil
	}
	return keys.Open(secret.Sealed(s.Value))
}

// LostSecrets are those that none of the keys opens.
func (q *Queries) LostSecrets(ctx context.Context, keys secret.Keys) (lost []Secret, err error) {
	all, err := q.ListSecrets(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the secrets: %w", err)
	}
	for _, stored := range all {
		if _, err := stored.open(keys); err != nil {
			lost = append(lost, stored)
		}
	}
	return lost, nil
}

// The errors of ValidateKeys.
var (
	ErrKeyNeeded = errors.New("the database holds secrets, which need a key")
	ErrKeyLost   = errors.New("the database holds secrets that were encrypted with a key which is not given")
)

// ValidateKeys refuses keys that cannot protect, or cannot open, what a database of any schema holds. It writes nothing.
func ValidateKeys(ctx context.Context, pool *pgxpool.Pool, keys secret.Keys) error {
	schema, err := ReadSchema(ctx, pool)
	if err != nil || schema.Fitout.Current == 0 {
		return err
	}
	if schema.Fitout.Current >= firstSealedSchema {
		lost, err := New(pool).LostSecrets(ctx, keys)
		if err != nil {
			return err
		} else if len(lost) > 0 {
			return fmt.Errorf("%w: %s, such as %s", ErrKeyLost, english.Count(len(lost), "value"), lost[0])
		}
	}
	var holdsSecrets bool
	const query = "SELECT EXISTS (SELECT FROM webhooks WHERE url <> '') OR EXISTS (SELECT FROM clusters WHERE external_id <> '' OR proxy_url LIKE '%@%')"
	if err := pool.QueryRow(ctx, query).Scan(&holdsSecrets); err != nil {
		return fmt.Errorf("looking for secrets: %w", err)
	} else if holdsSecrets && len(keys) == 0 {
		return ErrKeyNeeded
	}
	return nil
}

// reseal brings every secret under the first key.
func (q *Queries) reseal(ctx context.Context, keys secret.Keys) error {
	all, err := q.ListSecrets(ctx)
	if err != nil {
		return fmt.Errorf("listing the secrets: %w", err)
	}
	for _, stored := range all {
		if keys.IsCurrent(secret.Sealed(stored.Value)) {
			continue
		}
		var sealed secret.Sealed
		value, err := stored.open(keys)
		if err == nil {
			sealed, err = keys.Seal(value)
		}
		if err == nil {
			err = q.ReplaceSecret(ctx, stored.Value, string(sealed), stored.ID)
		}
		if err != nil {
			return fmt.Errorf("encrypting %s: %w", stored, err)
		}
	}
	return nil
}

// OpenAccess gives the cluster's external id, and its proxy's URL with the credentials.
func (c Cluster) OpenAccess(keys secret.Keys) (externalID, proxyURL string, err error) {
	externalID, err = keys.Open(c.ExternalID)
	credentials, ofProxy := keys.Open(c.ProxyCredentials)
	if err := errors.Join(err, ofProxy); err != nil {
		return "", "", fmt.Errorf("decrypting the way into the cluster %s: %w", c.Name, err)
	}
	if credentials == "" {
		return externalID, c.ProxyURL, nil
	}
	return externalID, strings.Replace(c.ProxyURL, "//", "//"+credentials+"@", 1), nil
}
