#!/bin/sh
# Agents run this as: agent-hook AGENT EVENT [REPLY]. cmux writes it.
# Outside a cmux terminal, or with cmux removed, it does nothing and succeeds.
if [ -n "$CMUX_SESSION_DIR" ] && [ -x "$CMUX_SESSION_DIR/bin/cmux" ]; then
	exec "$CMUX_SESSION_DIR/bin/cmux" hooks "$@"
fi
if [ -n "$3" ]; then
	printf '%s\n' "$3"
fi
