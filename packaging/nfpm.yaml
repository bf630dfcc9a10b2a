# packaging/dist runs nfpm in the folder that it has filled for one architecture.
name: cmux
arch: ${GOARCH}
platform: linux
version: ${VERSION}
section: utils
priority: optional
maintainer: ${MAINTAINER}
license: MIT
description: |
  terminal workspace that comes back after a quit, crash or reboot
  Restores windows, splits, directories, scrollback and browser history, and
  resumes each coding agent in its own conversation.
suggests: [chromium, git]
contents:
  - { src: bin/cmux, dst: /usr/bin/cmux }
  - { src: share, dst: /usr/share, type: tree }
  - { src: lib/systemd/user/cmux.service, dst: /usr/lib/systemd/user/cmux.service }
