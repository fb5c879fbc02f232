--- `:checkhealth scenelens`
local M = {}

local health = vim.health
local PATIENCE_MS = 10000

local function check_program(command)
  if type(command) ~= "table" then
    return health.info("The server is started by a function of yours")
  elseif vim.fn.executable(command[1]) == 0 then
    return health.error(("`%s` is not on PATH"):format(command[1]), {
      "Install it: see :help scenelens-install",
      'Or name it: require("scenelens").setup({ cmd = { "/path/to/scenelens", "server" } })',
    })
  end
  -- What comes before `server` may be a launcher, such as `uv run scenelens`.
  local program = vim.list_slice(command, 1, vim.fn.index(command, "server"))
  local line = vim.list_extend(#program > 0 and program or { command[1] }, { "--version" })
  local result = vim.system(line, { text = true }):wait(PATIENCE_MS)
  if result and result.code == 0 then
    health.ok(("%s, from %s"):format(vim.trim(result.stdout), vim.fn.exepath(command[1])))
  else
    health.error(("`%s` failed: %s"):format(table.concat(line, " "), result and result.stderr or "no answer"))
  end
end

local function check_clients()
  local clients = vim.lsp.get_clients({ name = "scenelens" })
  for _, client in ipairs(clients) do
    local root, count = client.root_dir or "files in no project", vim.tbl_count(client.attached_buffers)
    health.ok(("Serving %s (buffers: %d, positions: %s)"):format(root, count, client.offset_encoding))
  end
  if #clients == 0 then
    health.info("No server is running. One starts when you open a Python file or a project file")
  end
end

function M.check()
  health.start("scenelens")
  if vim.fn.has("nvim-0.11") == 0 then
    return health.error("Neovim 0.11 or later is needed")
  end
  local config = vim.lsp.config.scenelens
  check_program(config.cmd)
  -- Neovim 0.11.0 cannot say.
  if vim.lsp.is_enabled and not vim.lsp.is_enabled("scenelens") then
    health.warn("The server is not enabled", 'Call vim.lsp.enable("scenelens") or require("scenelens").setup()')
  end
  check_clients()
  for name, value in vim.spairs(vim.tbl_get(config, "settings", "scenelens") or {}) do
    health.info(("%s: %s"):format(name, value))
  end
end

return M
