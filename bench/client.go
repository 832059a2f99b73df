package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/creack/pty"
)

// args is a request's parameters.
type args = map[string]any

// A client speaks bare JSON-RPC to a server, so that little of what is timed is its own.
type client struct {
	server *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	sent   int
}

func start(server *exec.Cmd) *client {
	c := &client{server: server, in: must(server.StdinPipe()), out: bufio.NewReaderSize(must(server.StdoutPipe()), 1<<20)}
	check(server.Start())
	c.request("initialize", args{"protocolVersion": "2025-11-25", "capabilities": args{}, "clientInfo": args{"name": "bench", "version": "1"}})
	must(io.WriteString(c.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n"))
	return c
}

// request returns a reply's result, and the time until its last byte came.
func (c *client) request(method string, params args) (json.RawMessage, time.Duration) {
	c.sent++
	line := append(must(json.Marshal(args{"jsonrpc": "2.0", "id": c.sent, "method": method, "params": params})), '\n')
	began := time.Now()
	must(c.in.Write(line))
	for {
		line = must(c.out.ReadBytes('\n'))
		took := time.Since(began)
		var reply struct {
			ID     int
			Result json.RawMessage
		}
		if check(json.Unmarshal(line, &reply)); reply.ID != c.sent {
			continue
		}
		if reply.Result == nil {
			log.Fatalf("%s: %s", method, line)
		}
		return reply.Result, took
	}
}

// call calls a tool that must succeed.
func call[T any](c *client, tool string, arguments args) (T, time.Duration) {
	encoded, took := c.request("tools/call", args{"name": tool, "arguments": arguments})
	var result struct {
		IsError           bool
		StructuredContent T
	}
	if check(json.Unmarshal(encoded, &result)); result.IsError {
		log.Fatalf("%s: %s", tool, encoded)
	}
	return result.StructuredContent, took
}

func (c *client) stop() {
	check(c.in.Close())
	check(c.server.Wait())
}

// megabytes reads one of the server's memory figures, which needs Linux.
func (c *client) megabytes(field string) int {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", c.server.Process.Pid)))
	return (must(strconv.Atoi(string(regexp.MustCompile(field + `:\s+(\d+)`).FindSubmatch(status)[1]))) + 1023) / 1024
}

// newHome declares root as writable, with replies large enough for every match.
func newHome(root string, toolsets ...string) string {
	home := must(os.MkdirTemp(*work, "home"))
	config := fmt.Sprintf("version: 1\nworkspaces:\n  w: {path: %q, writes: auto}\n"+
		"toolsets: [%s]\nlimits: {page_bytes: 8000000, max_output_bytes: 8000000, call_timeout: 5m}\n", root, strings.Join(append(toolsets, "default"), ", "))
	check(os.WriteFile(filepath.Join(home, "config.yaml"), []byte(config), 0o600))
	return home
}

func serve(home string) *client { return start(command(home, "serve")) }

func command(home string, arguments ...string) *exec.Cmd {
	cmd := exec.Command(*remit, arguments...)
	cmd.Env = append(os.Environ(), "REMIT_HOME="+home, "BROWSER=none")
	return cmd
}

// terminals stay open, since closing one hangs up on its command.
var terminals []*os.File

// atTerminal starts a command on a pseudo-terminal, and returns the first thing
// that it prints which matches pattern.
func atTerminal(cmd *exec.Cmd, pattern string) string {
	terminal := must(pty.Start(cmd))
	terminals = append(terminals, terminal)
	for screen := bufio.NewScanner(terminal); screen.Scan(); {
		if found := regexp.MustCompile(pattern).FindString(screen.Text()); found != "" {
			return found
		}
	}
	log.Fatalf("%s printed no %s", cmd, pattern)
	return ""
}

// run times a program in dir, and returns its output.
func run(dir, program string, arguments ...string) ([]byte, time.Duration) {
	cmd := exec.Command(program, arguments...)
	cmd.Dir = dir
	began := time.Now()
	out, err := cmd.Output()
	if err != nil {
		log.Fatalf("%s: %v", cmd, err)
	}
	return out, time.Since(began)
}

// lines is the trial of a program that prints a line for each thing that it finds.
func lines(dir, program string, arguments ...string) trial {
	return func() (time.Duration, int) {
		out, took := run(dir, program, arguments...)
		return took, bytes.Count(out, []byte("\n"))
	}
}
