package proc

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Columns of /proc/net/tcp, and the state of a listening socket there.
const (
	tcpLocalAddress = 1
	tcpState        = 3
	tcpInode        = 9
	tcpListening    = "0A"
)

// ListeningPorts returns, for each of pids that has any, its listening TCP ports in order.
func ListeningPorts(pids []int) map[int][]int {
	// The kernel walks its whole hash table for each read, so not for shells that hold no socket.
	portOfSocket := sync.OnceValue(listeningSockets)
	ports := make(map[int][]int)
	for _, pid := range pids {
		descriptors, _ := readNames(path(pid, "fd"))
		for _, fd := range descriptors {
			target, _ := os.Readlink(path(pid, "fd/"+fd))
			if !strings.HasPrefix(target, "socket:") {
				continue
			}
			if port, ok := portOfSocket()[target]; ok && !slices.Contains(ports[pid], port) {
				ports[pid] = append(ports[pid], port)
			}
		}
		slices.Sort(ports[pid])
	}
	return ports
}

// listeningSockets is keyed by the name that a socket has in /proc/PID/fd.
func listeningSockets() map[string]int {
	sockets := make(map[string]int)
	for _, name := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := readFile(name)
		for line := range strings.Lines(string(table)) {
			columns := strings.Fields(line)
			if len(columns) <= tcpInode || columns[tcpState] != tcpListening {
				continue
			}
			_, hex, _ := strings.Cut(columns[tcpLocalAddress], ":")
			if port, err := strconv.ParseUint(hex, 16, 16); err == nil {
				sockets["socket:["+columns[tcpInode]+"]"] = int(port)
			}
		}
	}
	return sockets
}
