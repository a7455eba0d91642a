local code = { 'python', 'typescript', 'typescriptreact', 'javascript', 'javascriptreact', 'java', 'go', 'cpp' }
local requirements = { 'markdown', 'text', 'rst', 'asciidoc', 'csv', 'tsv', 'yaml', 'json', 'cucumber' }

---@type vim.lsp.Config
return {
  cmd = { 'utf', 'lsp' },
  filetypes = vim.list_extend(vim.list_slice(code), requirements),
  root_dir = function(buffer, attach)
    local name = vim.api.nvim_buf_get_name(buffer)
    -- The inner list gives both equal rank, so the nearest wins, as it does for `utf check`.
    local root = vim.fs.root(buffer, { { '.utf', '.git' } })
    -- Only the settings in `.utf` can make a requirement file of one with another name.
    local may_define = name:lower():find('requirements', 1, true) or (root and vim.uv.fs_stat(root .. '/.utf'))
    -- Neovim would put the diagnostics of a buffer with no name into a new buffer each time.
    if name ~= '' and (may_define or vim.list_contains(code, vim.bo[buffer].filetype)) then
      attach(root)
    end
  end,
}
