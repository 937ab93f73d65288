# Settings for pawl. Flags win over these. Every key is in docs/reference.md of the pawl package.
prompt: PROMPT.md

{{detected}}

limits: { time: 8h, attempt: 30m } # and $20, and 20 iterations or more for a long task list

# agent: claude              # anthropic, claude, codex, gemini, opencode, qwen or copilot; a list is a ladder to climb when stuck
# copy: [.env.test]          # ignored files that the checks need
# protect: [migrations/**]   # tests and the checks' configuration are protected already
# unprotect: [test/api/**]
