package emulator

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"strings"
	"time"
)

// DelegatedDomain is the one whose people a service account may act as.
const DelegatedDomain = "@example.com"

// ServiceAccount returns the key file of a new service account.
func (s *Server) ServiceAccount(address string) ([]byte, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return nil, err
	}
	encoded, err := x509.MarshalPKCS8PrivateKey(key)
	defer s.locked()()
	s.robots[address] = &key.PublicKey
	return ok(object{"type": "service_account", "client_email": address, "private_key_id": "1",
		"private_key": string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded})), "token_uri": s.URL + "/token"}).body(), err
}

func (s *Server) issueToRobot(assertion string, issued object) answer {
	var claims struct {
		Iss, Sub, Scope, Aud string
		Iat, Exp             int64
	}
	parts := append(strings.Split(assertion, "."), "", "")
	// What does not decode does not verify.
	body, _ := base64.RawURLEncoding.DecodeString(parts[1])
	signature, _ := base64.RawURLEncoding.DecodeString(parts[2])
	_ = json.Unmarshal(body, &claims)
	signed := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
	switch key := s.robots[claims.Iss]; {
	case key == nil || rsa.VerifyPKCS1v15(key, crypto.SHA256, signed[:], signature) != nil,
		!strings.HasSuffix(claims.Aud, "/token") || claims.Exp-claims.Iat > 3600 || claims.Exp < time.Now().Unix():
		return refusal(http.StatusBadRequest, "invalid_grant")
	case claims.Sub != "" && !strings.HasSuffix(claims.Sub, DelegatedDomain):
		return refusal(http.StatusUnauthorized, "unauthorized_client")
	}
	issued["access_token"] = mint(s.access, "ya29.", &token{scopes: strings.Fields(claims.Scope), robot: claims.Sub == ""})
	return ok(issued)
}
