// Package emulator is a stand-in for Google on a loopback port, for tests and for
// the demo. It shares no code with Remit's clients, so that it can disagree with
// them. It is strict where Google is documented to be, and Quirks switches what
// is not known for sure. It keeps everything in memory and never dials out.
package emulator

import (
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// A Server is a running emulator. It is safe for concurrent use.
type Server struct {
	URL  string
	http *http.Server

	mu      sync.Mutex
	quirks  Quirks
	inject  func(Request) Fault
	log     []Request
	atOnce  int
	most    int
	prompts prompts
	drive
	accounts
}

// Quirks is the behaviour that Google does not promise either way.
type Quirks struct {
	PageCap     int  // the most items in a page, whatever was asked for
	EmptyPages  bool // the second page of a listing holds nothing
	BlankUnions bool // a query that is only several parents wrongly finds nothing
	MaxParents  int  // more in one query are too complex
	StrictGrid  bool // a range of grid data may not even end outside the grid

	// Of the hosted servers.
	Streams       bool // replies are server-sent events
	BareResults   bool // results are only text, with no wrapper, and an append does not say where it went
	RepeatItems   bool // a page starts with the last item of the one before
	AppendInserts bool // an append inserts its rows, and does not write over those below
	Unflagged     bool // the OAuth client is not an agent's
	MissingTool   string
}

// A Request is one that the emulator was sent.
type Request struct {
	// Method is as Google's discovery documents name it, such as drive.files.list,
	// or a hosted tool's name. Anything else starts with "/".
	Method string
	Params url.Values // of the path and the query
	Body   []byte
	Write  bool
	Status int
	// Violation is how the request or its answer departs from those documents.
	Violation error
}

// A Fault is what goes wrong with one request. The zero Fault is nothing.
type Fault struct {
	Status int
	Reason string
	Drop   bool // the connection is closed with no answer
	After  bool // the request takes effect first
	Delay  time.Duration
	Until  <-chan struct{} // the request waits for this to be closed
}

// Start starts an emulator with an empty My Drive.
func Start() (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{URL: "http://" + listener.Addr().String(), drive: newDrive(), accounts: newAccounts()}
	s.http = &http.Server{Handler: s, ReadHeaderTimeout: 10 * time.Second}
	go s.http.Serve(listener) //nolint:errcheck // it returns when it is closed
	return s, nil
}

// Close stops the emulator.
func (s *Server) Close() { _ = s.http.Close() }

func (s *Server) locked() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

// Set replaces the quirks.
func (s *Server) Set(quirks Quirks) {
	defer s.locked()()
	s.quirks = quirks
}

// Inject has choose decide the fault of each request from now on, one request at
// a time. It must not call the Server. Nil ends the faults.
func (s *Server) Inject(choose func(Request) Fault) {
	defer s.locked()()
	s.inject = choose
}

// Requests returns all that have been answered, oldest first.
func (s *Server) Requests() []Request {
	defer s.locked()()
	return slices.Clone(s.log)
}

// MostAtOnce returns how many requests have been under way at the same time.
func (s *Server) MostAtOnce() int {
	defer s.locked()()
	return s.most
}

// UnderWay returns how many are now.
func (s *Server) UnderWay() int {
	defer s.locked()()
	return s.atOnce
}

// A call is a request on its way through.
type call struct {
	Request
	http  *http.Request
	token *token
	// serve answers it, under the lock.
	serve func(*call) answer
}

const maxBody = 64 << 20

// ServeHTTP serves all of Google's hosts, whose paths do not clash.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		return
	}
	c := &call{Request: Request{Method: r.URL.Path, Params: r.URL.Query(), Body: body}, http: r}
	s.route(c)
	fault := s.arrive(c)
	if time.Sleep(fault.Delay); fault.Until != nil {
		<-fault.Until
	}
	a := s.leave(c, fault)
	if fault.Drop {
		panic(http.ErrAbortHandler)
	}
	a.write(w)
}

func (s *Server) route(c *call) {
	switch path := c.http.URL.Path; {
	case path == "/o/oauth2/v2/auth":
		c.serve = s.authorize
	case path == "/token":
		c.serve = s.issue
	case path == "/tokeninfo":
		c.serve = s.describeToken
	case strings.HasPrefix(path, "/drive/v3/"), strings.HasPrefix(path, "/upload/drive/v3/"):
		s.routeREST(c, s.driveAPI())
	case strings.HasPrefix(path, "/v4/"):
		s.routeREST(c, s.sheetsAPI())
	case path == "/drivemcp/mcp/v1":
		s.routeHosted(c, s.driveTools())
	case path == "/sheetsmcp/mcp/v1":
		s.routeHosted(c, s.sheetsTools())
	default:
		c.serve = func(*call) answer { return noSuchPage() }
	}
}

func (s *Server) arrive(c *call) Fault {
	defer s.locked()()
	s.atOnce++
	if s.most = max(s.most, s.atOnce); s.inject == nil {
		return Fault{}
	}
	return s.inject(c.Request)
}

func (s *Server) leave(c *call, fault Fault) (a answer) {
	defer s.locked()()
	if fault.After || fault.Status == 0 && !fault.Drop {
		a = c.serve(c)
	}
	if fault.Status != 0 {
		a = problem(fault.Status, fault.Reason, "The emulator was told to fail.")
	}
	s.atOnce--
	c.Status = a.status
	s.log = append(s.log, c.Request)
	return a
}
