-- Runs each test of cases/ in a Neovim of its own, once for each position encoding. `scripts/test-neovim` starts it.

local folder = vim.fs.dirname(vim.fs.abspath(arg[0]))
local filter = arg[1] or ""
local TIME_LIMIT_MS = 300000

package.path = folder .. "/?.lua;" .. package.path

local function start(file, name, encoding)
  local scratch = vim.fn.tempname()
  vim.fn.mkdir(scratch)
  local environment = { TEST_FILE = file, TEST_NAME = name, TEST_ENCODING = encoding, TMPDIR = scratch }
  for _, kind in ipairs({ "CONFIG", "DATA", "STATE", "CACHE" }) do
    environment["XDG_" .. kind .. "_HOME"] = scratch
  end
  local command = { vim.v.progpath, "--clean", "--headless", "-n", "-u", folder .. "/init.lua" }
  return vim.system(command, { env = environment, timeout = TIME_LIMIT_MS })
end

local function report(result, name, encoding)
  -- A test that makes Neovim quit has not passed.
  local passed = result.code == 0 and result.stdout == "passed"
  io.stdout:write(("%s %s (%s)\n"):format(passed and "ok  " or "FAIL", name, encoding))
  if not passed then
    io.stdout:write(result.stdout, "\nMessages:\n", result.stderr, "\n\n")
  end
  return passed
end

local outcomes = { [true] = 0, [false] = 0 }
for entry in vim.fs.dir(folder .. "/cases") do
  local file = folder .. "/cases/" .. entry
  for name in vim.spairs(dofile(file)) do
    local running = {}
    for _, encoding in ipairs((entry .. name):find(filter, 1, true) and { "utf-8", "utf-16" } or {}) do
      running[encoding] = start(file, name, encoding)
    end
    for encoding, process in vim.spairs(running) do
      local passed = report(process:wait(), name, encoding)
      outcomes[passed] = outcomes[passed] + 1
    end
  end
end
io.stdout:write(("Neovim %s: %d passed, %d failed\n"):format(tostring(vim.version()), outcomes[true], outcomes[false]))
vim.cmd.cquit({ count = outcomes[true] > 0 and outcomes[false] == 0 and 0 or 1 })
