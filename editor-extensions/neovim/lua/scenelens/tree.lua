--- The tree window. It shows the scene that the cursor was last in.
local Scene = require("scenelens.scene")
local outline = require("scenelens.outline")
local server = require("scenelens.server")
local stage = require("scenelens.stage")
local ui = require("scenelens.ui")

local M = {}

local WIDTH = 36
local CLASSES_LISTED, OTHER_CLASS = 5, "Another class…"
local current_node = vim.api.nvim_create_namespace("scenelens.current")

---@type { buffer: integer, source?: integer, scene?: scenelens.Scene }? Nil while it is closed
local view

local refresh

local function follow_cursor()
  local scene, window = view.scene, ui.window_of(view.buffer)
  if not (scene and window and scene.buffer == vim.api.nvim_get_current_buf()) then
    return
  elseif scene:class_at_cursor() ~= scene.class then
    return refresh()
  end
  local node = scene:node_at_cursor()
  vim.api.nvim_buf_clear_namespace(view.buffer, current_node, 0, -1)
  if node then
    vim.api.nvim_buf_set_extmark(view.buffer, current_node, node.index, 0, { line_hl_group = "ScenelensCurrent" })
    vim.api.nvim_win_set_cursor(window, { node.index + 1, 0 })
  end
end

local function show_title(remark)
  local file = view.source and vim.fs.basename(vim.api.nvim_buf_get_name(view.source)) or ""
  local title = ui.printable(file):gsub("%%", "%%%%") .. remark
  for _, window in ipairs(vim.fn.win_findbuf(view.buffer)) do
    ui.style(window, { winbar = " %<" .. title .. "%=%#ScenelensNote#g? keys ", wrap = not view.scene })
  end
end

local function show(scene, note)
  vim.api.nvim_buf_clear_namespace(view.buffer, current_node, 0, -1)
  if not scene and view.scene and view.scene.buffer == view.source then
    -- A half-typed line should not make the tree flicker.
    return show_title(" (out of date)")
  end
  view.scene = scene
  vim.b[view.buffer].scenelens_source = view.source
  ui.draw(view.buffer, scene and outline.lines(scene) or { { { note, "ScenelensNote" } } })
  show_title(scene and scene.linked and " (live)" or "")
end

local function load()
  if not view then
    return
  end
  local current, shown = vim.api.nvim_get_current_buf(), view.scene
  if vim.bo.buftype == "" and (vim.bo.filetype == "python" or stage.is_document(current)) then
    view.source = current
  end
  local source = view.source
  if not (source and vim.api.nvim_buf_is_loaded(source)) then
    view.source = nil
    return show(nil, "Open a scene to see its tree.")
  end
  local class = shown and shown.buffer == source and shown:class_at_cursor() or nil
  Scene.load(source, class, function(scene, refusal)
    -- A stale answer means an edit or a save, which brings a refresh of its own.
    if view and view.source == source and not (refusal and refusal.is_stale) then
      show(scene, refusal and refusal.reason)
      -- A class that the server has just refused is not asked for again until the cursor moves.
      if scene and (not class or scene.class == class) then
        follow_cursor()
      end
    end
  end)
end

refresh = ui.debounced(function()
  return Scene.pause(view and view.scene)
end, load)

---@type string[] Those that the open prompt completes
local child_classes = {}

function M.complete_class(typed)
  return typed == "" and child_classes or vim.fn.matchfuzzy(child_classes, typed)
end

local function add_child(scene, node)
  scene:demand("scenelens/childClasses", scene:about(node), function(answer)
    local function add(class)
      return class and class ~= "" and scene:change(node, { kind = "add", class = class })
    end
    -- The stock picker would scroll the likeliest classes off the screen.
    local likeliest = vim.list_extend(vim.list_slice(answer.classes, 1, CLASSES_LISTED), { OTHER_CLASS })
    vim.ui.select(likeliest, { prompt = "Add a child of class" }, function(class)
      if class ~= OTHER_CLASS then
        return add(class)
      end
      child_classes = answer.classes
      local completion = "customlist,v:lua.require'scenelens.tree'.complete_class"
      vim.ui.input({ prompt = "Class (<Tab> completes): ", completion = completion }, add)
    end)
  end)
end

local function move(scene, node)
  local moving, parents = { [node] = true }, {}
  for _, other in ipairs(scene.nodes) do
    moving[other] = moving[other] or moving[other.parent]
    parents[#parents + 1] = not moving[other] and other ~= node.parent and other or nil
  end
  if #parents == 0 then
    return ui.warn("No other node can be its parent.")
  end
  local function label(parent)
    return ui.printable(parent.parent and parent.path or parent.name or "?")
  end
  vim.ui.select(parents, { prompt = "Move under", format_item = label }, function(parent)
    return parent and scene:change(node, { kind = "move", parent = parent.index })
  end)
end

local function copy_path(_, node)
  if not node.path then
    return ui.warn("The path is unknown, since a name on it is.")
  end
  vim.fn.setreg(vim.v.register, node.path)
  ui.inform("Copied " .. ui.printable(node.path))
end

--- An entry of the keys, for an action on the node under the cursor.
local function on_node(description, action, argument)
  return {
    description,
    function()
      local node = view.scene and view.scene.nodes[vim.fn.line(".")]
      if not (node and vim.api.nvim_buf_is_loaded(view.scene.buffer)) then
        return
      elseif action ~= Scene.reveal and stage.is_document(view.scene.buffer) then
        return ui.warn(stage.READ_ONLY)
      end
      action(view.scene, node, argument)
    end,
  }
end

local function history(scene, _, command)
  scene:history(command)
end

local function keys()
  local reveal = on_node("Go to the node's code", Scene.reveal)
  return {
    ["<CR>"] = reveal,
    ["<2-LeftMouse>"] = reveal,
    i = on_node("Inspect", require("scenelens.inspector").open),
    r = on_node("Rename", Scene.ask_to_rename),
    a = on_node("Add a child", add_child),
    d = on_node("Delete", Scene.change, { kind = "delete" }),
    m = on_node("Move under another node", move),
    y = on_node("Copy the path", copy_path),
    u = on_node("Undo in the scene", history, "undo"),
    ["<C-r>"] = on_node("Redo in the scene", history, "redo"),
  }
end

--- For 'foldexpr': a node with children starts a fold that holds them.
function M.fold_level()
  local nodes = view and view.scene and view.scene.nodes or {}
  local node, following = nodes[vim.v.lnum], nodes[vim.v.lnum + 1]
  if not node then
    return 0
  end
  return following and following.depth > node.depth and ">" .. following.depth or node.depth
end

--- So that quitting the last file's window is not held up by this one.
local function close_if_left_alone()
  local windows = vim.tbl_filter(function(window)
    return vim.fn.win_gettype(window) ~= "popup"
  end, vim.api.nvim_tabpage_list_wins(0))
  local is_quitting_a_file = vim.fn.win_gettype() == "" and vim.api.nvim_get_current_buf() ~= view.buffer
  if is_quitting_a_file and #windows == 2 and ui.window_of(view.buffer) then
    M.toggle()
  end
end

local function open()
  view = { buffer = ui.new_buffer("scenelens-tree", keys()) }
  vim.api.nvim_buf_set_name(view.buffer, "scenelens://tree")
  ui.style(vim.api.nvim_open_win(view.buffer, false, { split = "right", win = -1, width = WIDTH }), {
    cursorline = false,
    fillchars = "eob: ,fold:·",
    foldcolumn = "0",
    foldexpr = "v:lua.require'scenelens.tree'.fold_level()",
    foldlevel = 99,
    foldmethod = "expr",
    foldtext = "",
    linebreak = true,
    statuscolumn = " ",
    statusline = " Scene tree%=%l/%L ",
    winfixbuf = true,
    winfixwidth = true,
  })
  local group = vim.api.nvim_create_augroup("scenelens.tree", {})
  local function on(events, callback, buffer)
    vim.api.nvim_create_autocmd(events, { group = group, callback = callback, buffer = buffer })
  end
  server.on_change(group, refresh)
  on({ "BufEnter", "BufUnload" }, refresh)
  on({ "CursorMoved", "CursorMovedI" }, follow_cursor)
  on({ "WinEnter", "WinLeave" }, function(event)
    ui.style(0, { cursorline = event.event == "WinEnter" })
  end, view.buffer)
  on("QuitPre", close_if_left_alone)
  ui.on_close(view.buffer, group, function()
    view = nil
  end)
  load()
end

--- Closes the window if it is in this tab, and otherwise opens it here.
function M.toggle()
  local was_here = view and ui.window_of(view.buffer)
  if view then
    vim.api.nvim_buf_delete(view.buffer, { force = true })
  end
  if not was_here then
    open()
  end
end

return M
