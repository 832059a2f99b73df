// Package passkey makes WebAuthn challenges and verifies an authenticator's answers. It holds only
// public keys, so it cannot sign anything, and it never adds a key to the store.
package passkey

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/webauthn"

	"remit/internal/fault"
	"remit/internal/store"
)

// ChallengeTimeout is how long a person has to answer a challenge.
const ChallengeTimeout = 5 * time.Minute

// Origin returns the address of a review page on a port.
func Origin(port int) string { return fmt.Sprintf("http://localhost:%d", port) }

// A Statement is what an assertion says that a person agrees to.
type Statement string

// Approval returns the statement that approves the plan of a proposal, identified by its hash.
func Approval(proposalID, planHash string) Statement {
	return Statement("approve " + proposalID + " " + planHash)
}

// A Challenge asks for one assertion. The caller must keep it, and use it only once.
type Challenge struct {
	Options   json.RawMessage // for navigator.credentials.get
	statement Statement
	nonce     string
}

// A proof is an assertion with what is needed to verify it again. Its JSON is stored.
type proof struct {
	Nonce     string          `json:"nonce"`
	Port      int             `json:"port"` // the review page's at the time, which may since have changed
	Assertion json.RawMessage `json:"assertion"`
}

// A Ring is the enrolled passkeys, as they were when it was loaded.
type Ring struct {
	Keys  []store.Passkey
	port  int
	owner owner
}

// Load reads the enrolled passkeys from the store.
func Load(state store.Reader) (Ring, error) {
	site, errSite := state.Site()
	keys, err := state.Passkeys()
	ring := Ring{Keys: keys, port: site.Port}
	ring.owner = owner{handle: site.Handle, credentials: make([]webauthn.Credential, len(keys))}
	for i, key := range keys {
		err = errors.Join(err, json.Unmarshal([]byte(key.Credential), &ring.owner.credentials[i]))
	}
	return ring, errors.Join(errSite, err)
}

// Find returns the key called name.
func (r Ring) Find(name string) (store.Passkey, bool) {
	if i := slices.IndexFunc(r.Keys, func(key store.Passkey) bool { return key.Name == name }); i >= 0 {
		return r.Keys[i], true
	}
	return store.Passkey{}, false
}

// relyingParty returns the WebAuthn configuration of the review page.
func (r Ring) relyingParty() (*webauthn.WebAuthn, error) {
	wait := webauthn.TimeoutConfig{Timeout: ChallengeTimeout, TimeoutUVD: ChallengeTimeout}
	return webauthn.New(&webauthn.Config{
		RPID:          "localhost",
		RPDisplayName: "Remit",
		RPOrigins:     []string{Origin(r.port)},
		AuthenticatorSelection: protocol.AuthenticatorSelection{
			UserVerification: protocol.VerificationRequired,
			ResidentKey:      protocol.ResidentKeyRequirementPreferred,
		},
		Timeouts: webauthn.TimeoutsConfig{Login: wait, Registration: wait},
	})
}

// beginLogin starts a WebAuthn login whose challenge depends only on statement and nonce. A stored
// assertion can therefore be verified again later.
func (r Ring) beginLogin(
	statement Statement, nonce string,
) (*webauthn.WebAuthn, *protocol.CredentialAssertion, *webauthn.SessionData, error) {
	if len(r.Keys) == 0 {
		return nil, nil, nil, errors.New("no passkey is enrolled")
	}
	party, err := r.relyingParty()
	if err != nil {
		return nil, nil, nil, err
	}
	challenge := sha256.Sum256(fmt.Appendf(nil, "remit passkey 1\n%q\n%s", nonce, statement))
	request, session, err := party.BeginLogin(r.owner, webauthn.WithChallenge(challenge[:]))
	return party, request, session, err
}

// Ask returns a fresh challenge that is bound to statement.
func (r Ring) Ask(statement Statement) (Challenge, error) {
	c := Challenge{statement: statement, nonce: rand.Text()}
	_, request, _, err := r.beginLogin(statement, c.nonce)
	if err != nil {
		return c, rejectionError(err)
	}
	c.Options, err = json.Marshal(request.Response)
	return c, err
}

// A Signature is a verified answer.
type Signature struct {
	Key   store.Passkey // with its new counter
	Proof string        // for Verify
}

// Accept verifies that assertion answers c and that c was made for statement. It also stores the
// key's new signature counter.
func Accept(
	state *store.Store, c Challenge, statement Statement, assertion json.RawMessage, now time.Time,
) (s Signature, err error) {
	if c.statement != statement {
		return s, rejection("it was not asked for this, or has been used")
	}
	err = state.Update(store.Quick, func(tx store.Tx) error {
		ring, err := Load(tx.Reader)
		if err != nil {
			return err
		}
		p := proof{Nonce: c.nonce, Port: ring.port, Assertion: assertion}
		used, err := ring.verify(statement, p)
		if err == nil && used.Authenticator.CloneWarning {
			return rejection("its counter has gone backwards, as a copied key's would")
		}
		if err != nil {
			return rejectionError(err)
		}

		isUsed := func(c webauthn.Credential) bool { return bytes.Equal(c.ID, used.ID) }
		s.Key = ring.Keys[slices.IndexFunc(ring.owner.credentials, isUsed)]
		credential, errKey := json.Marshal(used)
		stored, errProof := json.Marshal(p)
		s.Key.Credential = string(credential)
		s.Key.UsedAt = now
		s.Proof = string(stored)
		return errors.Join(errKey, errProof, tx.RecordPasskeyUse(s.Key))
	})
	return s, err
}

// Verify checks a Signature's proof again, against the keys that are enrolled now.
func (r Ring) Verify(statement Statement, stored string) error {
	var p proof
	err := json.Unmarshal([]byte(stored), &p)
	if err == nil {
		_, err = r.verify(statement, p)
	}
	return err
}

func (r Ring) verify(statement Statement, p proof) (*webauthn.Credential, error) {
	r.port = p.Port
	party, _, session, err := r.beginLogin(statement, p.Nonce)
	if err != nil {
		return nil, err
	}
	parsed, err := protocol.ParseCredentialRequestResponseBytes(p.Assertion)
	if err != nil {
		return nil, err
	}
	return party.ValidateLogin(r.owner, *session, parsed)
}

// rejectionError words an error of the WebAuthn library, whose own text is for programmers.
func rejectionError(why error) error {
	var kind string
	if failure, ok := errors.AsType[*protocol.Error](why); ok {
		kind = failure.Type
	}
	switch kind {
	case protocol.ErrAssertionSignature.Type:
		return rejection("its signature is not from a key that Remit knows")
	case protocol.ErrVerification.Type:
		return rejection("it did not confirm that it was you, or it answered another question")
	}
	return rejection("it could not be read, or is from a key that Remit does not know")
}

func rejection(why string) error {
	return fault.New(fault.ApprovalInvalid, "The passkey's answer was not accepted: %s. Try again.", why)
}

// An owner is the only WebAuthn user of the review page. It implements webauthn.User.
type owner struct {
	name        string
	handle      []byte
	credentials []webauthn.Credential
}

func (o owner) WebAuthnID() []byte                         { return o.handle }
func (o owner) WebAuthnName() string                       { return o.name }
func (o owner) WebAuthnDisplayName() string                { return o.name }
func (o owner) WebAuthnCredentials() []webauthn.Credential { return o.credentials }
