--- Starts the server again, on request or after a crash. Neovim then sends it each buffer as it stands.
--- This module is first loaded in a fast event, where most of the API is refused.

local M = {}

local MAX_CRASHES = 5
local CRASH_PERIOD_MS = 3 * 60 * 1000
local POLL_MS = 50
local SIGTERM = 15

---@type integer[] When each recent crash happened
local crashes = {}

---@param client vim.lsp.Client One that is ending
---@param buffers integer[]
local function replace(client, buffers)
  if vim.lsp.get_client_by_id(client.id) then
    vim.defer_fn(function()
      replace(client, buffers)
    end, POLL_MS)
    return
  end
  -- Neovim keeps the findings of files that were never opened.
  vim.diagnostic.reset(vim.lsp.diagnostic.get_namespace(client.id))
  for _, buffer in ipairs(vim.tbl_filter(vim.api.nvim_buf_is_loaded, buffers)) do
    local config = vim.deepcopy(vim.lsp.config.scenelens)
    config.root_dir = client.root_dir
    vim.lsp.start(config, { bufnr = buffer })
  end
end

function M.all()
  crashes = {}
  local clients = vim.lsp.get_clients({ name = "scenelens" })
  for _, client in ipairs(clients) do
    -- By force, since it may be stuck. The server has nothing to save.
    client:stop(true)
    replace(client, vim.tbl_keys(client.attached_buffers))
  end
  if #clients == 0 then
    vim.lsp.enable("scenelens")
  end
end

--- Runs in a fast event, before Neovim detaches the client's buffers.
function M.after_exit(code, signal, client_id)
  local client = vim.lsp.get_client_by_id(client_id)
  -- A server that never answered would only fail again.
  if not (client and client.initialized) or (code == 0 and signal == 0) or signal == SIGTERM then
    return
  end
  local buffers, now = vim.tbl_keys(client.attached_buffers), vim.uv.now()
  crashes = vim.tbl_filter(function(time)
    return now - time < CRASH_PERIOD_MS
  end, crashes)
  table.insert(crashes, now)
  vim.schedule(function()
    if #crashes >= MAX_CRASHES then
      require("scenelens.ui").warn("The server keeps crashing. See :Scenelens log, then :Scenelens restart.")
    elseif vim.v.exiting == vim.NIL then
      replace(client, buffers)
    end
  end)
end

return M
