package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"time"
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

// start starts an MCP server, and makes the handshake.
func start(server *exec.Cmd) *client {
	c := &client{
		server: server,
		in:     must(server.StdinPipe()),
		out:    bufio.NewReaderSize(must(server.StdoutPipe()), 1<<20),
	}
	check(server.Start())
	c.request("initialize", args{
		"protocolVersion": "2025-11-25",
		"capabilities":    args{},
		"clientInfo":      args{"name": "bench", "version": "1"},
	})
	must(io.WriteString(c.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n"))
	return c
}

// request returns a reply's result, and the time until its last byte came.
func (c *client) request(method string, params args) (json.RawMessage, time.Duration) {
	c.sent++
	request := args{"jsonrpc": "2.0", "id": c.sent, "method": method, "params": params}
	line := append(must(json.Marshal(request)), '\n')
	began := time.Now()
	must(c.in.Write(line))
	for {
		line = must(c.out.ReadBytes('\n'))
		took := time.Since(began)
		var reply struct {
			ID     int
			Result json.RawMessage
		}
		check(json.Unmarshal(line, &reply))
		if reply.ID != c.sent {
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
	check(json.Unmarshal(encoded, &result))
	if result.IsError {
		log.Fatalf("%s: %s", tool, encoded)
	}
	return result.StructuredContent, took
}

func (c *client) stop() {
	check(c.in.Close())
	check(c.server.Wait())
}

// megabytes returns one of the server's memory figures from /proc, rounded up. It needs Linux.
func (c *client) megabytes(field string) int { return megabytesOf(c.server.Process.Pid, field) }

// workerPeak returns the sum of the peak memory of the server's workers, in megabytes.
func (c *client) workerPeak() (total int) {
	isChild := regexp.MustCompile(fmt.Sprintf(`\nPPid:\s+%d\n`, c.server.Process.Pid))
	for _, dir := range must(filepath.Glob("/proc/[0-9]*")) {
		if status, err := os.ReadFile(dir + "/status"); err == nil && isChild.Match(status) {
			total += megabytesOf(must(strconv.Atoi(filepath.Base(dir))), "VmHWM")
		}
	}
	return total
}

func megabytesOf(pid int, field string) int {
	megabytes, running := readMegabytes(pid, field)
	if !running {
		log.Fatalf("process %d ended before its %s was read", pid, field)
	}
	return megabytes
}

// readMegabytes is megabytesOf for a process that may have ended, and then has no figures.
func readMegabytes(pid int, field string) (megabytes int, running bool) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	found := regexp.MustCompile(field + `:\s+(\d+)`).FindSubmatch(status)
	if err != nil || found == nil {
		return 0, false
	}
	kilobytes := must(strconv.Atoi(string(found[1])))
	return (kilobytes + 1023) / 1024, true
}
