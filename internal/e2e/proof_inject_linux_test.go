//go:build amd64 || arm64

package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The binary under test has no hooks. A launcher puts it under a seccomp filter
// that stops each of its calls on a file, SQLite's included, and asks the test
// whether to let it through, fail it or kill the process.

// A fileCall is a system call whose first argument is a descriptor.
type fileCall struct {
	name  string
	takes bool // space on the disk
}

var fileCalls = map[int32]fileCall{
	unix.SYS_OPENAT: {"open", false}, unix.SYS_OPENAT2: {"open", false}, unix.SYS_NEWFSTATAT: {"stat", false}, unix.SYS_FSTAT: {"fstat", false},
	unix.SYS_READ: {"read", false}, unix.SYS_PREAD64: {"pread", false}, unix.SYS_GETDENTS64: {"list", false}, unix.SYS_READLINKAT: {"readlink", false},
	unix.SYS_FSTATFS: {"statfs", false}, unix.SYS_FLOCK: {"flock", false}, unix.SYS_FCNTL: {"fcntl", false}, unix.SYS_FLISTXATTR: {"listxattr", false},
	unix.SYS_UNLINKAT: {"unlink", false}, unix.SYS_FCHMOD: {"chmod", false}, unix.SYS_FCHOWN: {"chown", false}, unix.SYS_UTIMENSAT: {"utimens", false},
	unix.SYS_WRITE: {"write", true}, unix.SYS_PWRITE64: {"pwrite", true}, unix.SYS_FTRUNCATE: {"truncate", true}, unix.SYS_FSYNC: {"sync", true},
	unix.SYS_FDATASYNC: {"sync", true}, unix.SYS_MKDIRAT: {"mkdir", true}, unix.SYS_LINKAT: {"link", true}, unix.SYS_SYMLINKAT: {"symlink", true},
	unix.SYS_RENAMEAT: {"rename", true}, unix.SYS_RENAMEAT2: {"rename", true},
}

const launcherVariable = "REMIT_TEST_LAUNCHER"

// init turns this test binary into the launcher. It hands the filter's listener
// to the test over descriptor 3, and becomes the program that its arguments name.
func init() {
	if os.Getenv(launcherVariable) == "" {
		return
	}
	runtime.LockOSThread()
	filter := []unix.SockFilter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}}
	for number := range fileCalls {
		filter = append(filter, unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ, K: uint32(number), Jf: 1},
			unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_USER_NOTIF})
	}
	filter = append(filter, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW})
	program, environment := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}, os.Environ()
	err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER,
		unix.SECCOMP_FILTER_FLAG_NEW_LISTENER|unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, uintptr(unsafe.Pointer(&program)))
	if err != nil || errno != 0 {
		log.Fatal(err, errno)
	}
	log.Fatal(errors.Join(unix.Sendmsg(3, []byte{0}, unix.UnixRights(int(listener)), nil, 0), syscall.Exec(os.Args[1], os.Args[1:], environment)))
}

// These are the kernel's seccomp_notif and seccomp_notif_resp.
type (
	notice struct {
		id            uint64
		thread, _     uint32
		number, _     int32
		_             uint64
		first, second uint64
		third         uint64
		_             [3]uint64
	}
	ruling struct {
		id    uint64
		_     int64
		error int32
		flags uint32
	}
)

// A stopped call is one that waits for a judge.
type stopped struct {
	fileCall
	path string
}

// killed is the judgement that ends the process before the call is made.
const killed = ^unix.Errno(0)

// supervised runs remit, and has judge answer each call about the world's files: with 0 to let it through.
func (w *world) supervised(judge func(stopped) unix.Errno, args ...string) (output string) {
	w.t.Helper()
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	must(w.t, err)
	defer unix.Close(pair[0])
	cmd, theirs, said := w.command(args...), os.NewFile(uintptr(pair[1]), ""), new(bytes.Buffer)
	cmd.Path, cmd.Args = "/proc/self/exe", append([]string{"launcher"}, cmd.Args...)
	cmd.Env, cmd.ExtraFiles, cmd.Stdout, cmd.Stderr = append(cmd.Env, launcherVariable+"=1"), []*os.File{theirs}, said, said
	must(w.t, errors.Join(cmd.Start(), theirs.Close()))

	control := make([]byte, unix.CmsgSpace(4))
	_, n, _, _, err := unix.Recvmsg(pair[0], make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	if must(w.t, err); n == 0 {
		lacking(w.t, fmt.Errorf("seccomp cannot notify here (%w): %s", cmd.Wait(), said))
	}
	messages, err := unix.ParseSocketControlMessage(control)
	must(w.t, err)
	listener, err := unix.ParseUnixRights(&messages[0])
	must(w.t, err)
	defer unix.Close(listener[0])

	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for len(ended) == 0 {
		ready := []unix.PollFd{{Fd: int32(listener[0]), Events: unix.POLLIN}}
		var asked notice
		if _, _ = unix.Poll(ready, 100); ready[0].Revents&unix.POLLHUP != 0 {
			break
		} else if ready[0].Revents == 0 || ioctl(listener[0], unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&asked)) != 0 {
			continue // or the thread has gone
		}
		answer := ruling{id: asked.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		if call := asked.describe(); strings.HasPrefix(call.path, w.root) || strings.HasPrefix(call.path, w.home) {
			if errno := judge(call); errno == killed {
				_ = cmd.Process.Kill()
				break
			} else if errno != 0 {
				answer.flags, answer.error = 0, -int32(errno)
			}
		}
		_ = ioctl(listener[0], unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer))
	}
	<-ended
	return said.String()
}

func ioctl(fd int, request uintptr, argument unsafe.Pointer) unix.Errno {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(argument))
	return errno
}

// describe finds the path that a call is about, from the stopped thread's descriptors and memory.
func (n notice) describe() stopped {
	call, descriptor, name := stopped{fileCall: fileCalls[n.number]}, n.first, n.second
	switch call.name {
	case "symlink":
		descriptor, name = n.second, n.third
	case "open", "stat", "readlink", "unlink", "utimens", "mkdir", "link", "rename":
		call.takes = call.takes || n.number == unix.SYS_OPENAT && n.third&unix.O_CREAT != 0
	default:
		name = 0
	}
	call.path, _ = os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", n.thread, int32(descriptor)))
	if name != 0 {
		text, _, _ := bytes.Cut(n.peek(name), []byte{0})
		call.path = filepath.Join(call.path, string(text)) // the first is empty for an absolute name
	} else if call.name == "fcntl" && n.second == unix.F_SETLK && n.peek(n.third)[0] == unix.F_UNLCK {
		call.name = "unlock"
	}
	return call
}

// peek returns the stopped thread's memory from an address, with zeros for what cannot be read.
func (n notice) peek(address uint64) []byte {
	content := make([]byte, 512)
	if memory, err := os.Open(fmt.Sprintf("/proc/%d/mem", n.thread)); err == nil {
		defer memory.Close()
		_, _ = memory.ReadAt(content, int64(address))
	}
	return content
}
