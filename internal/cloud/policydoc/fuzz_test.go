package policydoc

import (
	"net/url"
	"testing"
)

// A document that changed by being written and read again would show as drift for ever.
func FuzzPolicy(f *testing.F) {
	f.Add(`{"Version": "2012-10-17", "Statement": {"Effect": "Allow", "Action": "s3:Get*", "Resource": ["arn:aws:s3:::a/${aws:username}/?", "*"]}}`)
	f.Add(`{"Statement": [{"Effect": "Allow", "Principal": "*", "Action": ["sts:AssumeRole"], "Condition": {"Bool": {"aws:SecureTransport": true}}}]}`)
	f.Add(`{"Statement": [{"Sid": "a+b", "Effect": "Deny", "NotPrincipal": {"AWS": "arn:aws:iam::012345678901:root"}, "NotAction": "iam:*", "NotResource": "*",
		"Condition": {"NumericLessThan": {"s3:max-keys": [1.10, "2"]}}}]}`)
	f.Add(`{"Statement": {"Effect": "Deny", "Principal": {"AWS": []}, "Condition": {"StringEquals": {"aws:SourceVpc": []}}}}`)
	f.Add("{\"Statement\": {\"NotAction\": {\"\xff\": {}}}}")
	f.Fuzz(func(t *testing.T, text string) {
		document, err := Parse(text)
		if err != nil {
			return
		}
		for _, written := range []string{document.JSON(), document.Canonical()} {
			again, err := ParseEncoded(url.PathEscape(written))
			if err != nil || again.Canonical() != document.Canonical() {
				t.Errorf("%s became %s, %v", document.Canonical(), again.Canonical(), err)
			}
		}
		if gained := GrantsOnlyIn([]Document{document}, []Document{document}); len(gained) > 0 {
			t.Errorf("it grants more than itself: %v", gained)
		}
	})
}
