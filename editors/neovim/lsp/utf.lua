---@type vim.lsp.Config
return {
  cmd = { 'utf', 'lsp' },
  filetypes = { 'python', 'typescript', 'typescriptreact', 'javascript', 'javascriptreact', 'java', 'go', 'cpp' },
  root_dir = function(buffer, attach)
    -- Neovim would put the diagnostics of a buffer with no name into a new buffer each time.
    if vim.api.nvim_buf_get_name(buffer) ~= '' then
      -- The inner list gives both equal rank, so the nearest wins, as it does for `utf check`.
      attach(vim.fs.root(buffer, { { '.utf', '.git' } }))
    end
  end,
}
