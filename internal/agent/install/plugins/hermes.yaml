name: cmux-restore
version: "1"
description: Tells cmux which conversation this terminal shows.
