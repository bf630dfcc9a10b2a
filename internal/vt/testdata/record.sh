#!/bin/sh
# Records real programs inside tmux: NAME.in is their output, NAME.text tmux's last screen.
set -eu
out=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
t() { env -i PATH=/usr/bin:/bin HOME="$work" LANG=C.UTF-8 tmux -f /dev/null -S "$work/socket" "$@"; }

for i in $(seq 300); do
	printf 'int entry_%d(void) {\t/* 日本語 naïve %0*d */\n\treturn "text %d";\n}\n' "$i" $((i % 7 * 20)) "$i" "$i"
done >sample.c

record() {
	name=$1 command=$2
	shift 2
	t new-session -d -x 100 -y 30 "sleep 1; TERM=xterm-256color $command" \; pipe-pane "cat >'$out/$name.in'"
	sleep 2
	for key; do
		t send-keys "$key"
		sleep 0.2
	done
	sleep 1
	t capture-pane -p >"$out/$name.text"
	t pipe-pane \; kill-server
	sleep 1
}

record vim "vim -n -u DEFAULTS -i NONE -c 'set number cursorline' sample.c" \
	C-f C-d 5dd 'Oinserted 漢字' Escape :vsplit Enter C-e C-e C-y :split Enter /entry_200 Enter C-u 10j 3x C-w l C-e
record less 'less -N sample.c' Space Space k k k /entry_150 Enter n b j j G y y
record htop 'unshare -rpf --mount-proc htop -d 600' F2 Down Down Right Escape t F6 Down Down
record fzf 'fzf --border --multi --preview "echo {}" <sample.c' en try Down Up Up Tab 日本 BSpace Up Up Tab
