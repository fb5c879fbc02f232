--- What the plugin's windows share.
local M = {}

---@alias scenelens.Line [string, string?][] Pieces of text, each with its highlight

local namespace = vim.api.nvim_create_namespace("scenelens.text")

for name, link in pairs({
  ScenelensCurrent = "Visual",
  ScenelensGuide = "NonText",
  ScenelensHeading = "Title",
  ScenelensNote = "Comment",
  ScenelensType = "Comment",
  ScenelensUnsaved = "DiagnosticWarn",
  ScenelensValue = "String",
}) do
  vim.api.nvim_set_hl(0, name, { link = link, default = true })
end

--- Users' text, with its line ends and other controls made visible.
---@param text string
---@return string
function M.printable(text)
  return (text:gsub("[%z\1-\31\127]", function(control)
    return ({ ["\n"] = "\\n", ["\t"] = "\\t" })[control] or ("\\x%02x"):format(control:byte())
  end))
end

---@param message string
function M.inform(message)
  vim.notify("scenelens: " .. message, vim.log.levels.INFO)
end

---@param message string
function M.warn(message)
  vim.notify("scenelens: " .. message, vim.log.levels.WARN)
end

--- A read-only buffer that goes when its window does.
---@param filetype string
---@param keys table<string, [string, fun()]> What each key does, in words and in code
---@return integer
function M.new_buffer(filetype, keys)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden = "wipe"
  vim.bo[buffer].modifiable = false
  vim.bo[buffer].undolevels = -1
  keys.q = { "Close", vim.cmd.quit }
  keys["g?"] = {
    "Show these keys",
    function()
      local help = {}
      for key, action in vim.spairs(keys) do
        table.insert(help, ("%-6s %s"):format(key, action[1]))
      end
      vim.api.nvim_echo({ { table.concat(help, "\n") } }, false, {})
    end,
  }
  for key, action in pairs(keys) do
    vim.keymap.set("n", key, action[2], { buffer = buffer, desc = action[1], nowait = true })
  end
  -- Last, so that the user's own mappings for the file type win.
  vim.bo[buffer].filetype = filetype
  return buffer
end

--- When the buffer goes, ends a group of autocommands and calls `forget`.
---@param buffer integer
---@param group integer
---@param forget fun()
function M.on_close(buffer, group, forget)
  -- BufWipeout would be missed when another autocommand closes the window.
  vim.api.nvim_buf_attach(buffer, false, {
    on_detach = function()
      vim.api.nvim_del_augroup_by_id(group)
      forget()
    end,
  })
end

--- Sets options for as long as the window shows its present buffer, on top of a plain look.
---@param window integer
---@param options table<string, any>
function M.style(window, options)
  local plain = { number = false, relativenumber = false, list = false, spell = false, signcolumn = "no" }
  for name, value in pairs(vim.tbl_extend("force", plain, options)) do
    vim.wo[window][0][name] = value
  end
end

---@param buffer integer
---@param texts string[]
function M.fill(buffer, texts)
  -- Replacing lines with their like would open the user's folds.
  if not vim.deep_equal(texts, vim.api.nvim_buf_get_lines(buffer, 0, -1, true)) then
    vim.bo[buffer].modifiable = true
    vim.api.nvim_buf_set_lines(buffer, 0, -1, true, texts)
    vim.bo[buffer].modifiable = false
  end
end

---@param buffer integer
---@param lines scenelens.Line[]
function M.draw(buffer, lines)
  local texts, marks = {}, {}
  for row, pieces in ipairs(lines) do
    local text = ""
    for _, piece in ipairs(pieces) do
      local start = #text
      text = text .. M.printable(piece[1])
      if piece[2] then
        table.insert(marks, { row - 1, start, #text, piece[2] })
      end
    end
    texts[row] = text
  end
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  M.fill(buffer, texts)
  for _, mark in ipairs(marks) do
    vim.api.nvim_buf_set_extmark(buffer, namespace, mark[1], mark[2], { end_col = mark[3], hl_group = mark[4] })
  end
end

--- Of this tab's windows on a buffer, the current one, the previous one or the first.
---@param buffer integer
---@return integer?
function M.window_of(buffer)
  local windows = { vim.api.nvim_get_current_win(), vim.fn.win_getid(vim.fn.winnr("#")) }
  return vim.iter(vim.list_extend(windows, vim.api.nvim_tabpage_list_wins(0))):find(function(window)
    return vim.api.nvim_win_get_buf(window) == buffer
  end)
end

---@param buffer integer
---@param row integer From 1
---@param column integer In bytes, from 0
function M.jump(buffer, row, column)
  local window = M.window_of(buffer) or vim.api.nvim_open_win(buffer, false, { split = "left", win = -1 })
  vim.api.nvim_set_current_win(window)
  vim.cmd("normal! m'")
  vim.api.nvim_win_set_cursor(0, { math.min(row, vim.api.nvim_buf_line_count(buffer)), column })
  vim.cmd("normal! zv")
end

--- A function that makes `action` run once calls to it have paused.
---@param pause fun(): integer In milliseconds
---@param action fun()
---@return fun()
function M.debounced(pause, action)
  local timer = assert(vim.uv.new_timer())
  return function()
    timer:start(pause(), 0, vim.schedule_wrap(action))
  end
end

return M
