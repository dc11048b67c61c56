import { resolve } from 'node:path'
import ts from 'typescript'

const entries = ['guard/index.ts', 'core/index.ts']

const { compilerOptions } = ts.readConfigFile('tsconfig.json', ts.sys.readFile).config
const program = ts.createProgram(entries, {
  ...ts.convertCompilerOptionsFromJson(compilerOptions, '.').options,
  noEmit: false,
  declaration: true,
  emitDeclarationOnly: true,
  rootDir: '.',
  outDir: 'dist/types',
})

// Only the declarations that the exported types lead to, not those of all the code behind them.
const wanted = new Set(entries.map(entry => resolve(entry)))
for (const path of wanted) {
  const { diagnostics } = program.emit(program.getSourceFile(path), (target, text) => {
    for (const { fileName } of ts.preProcessFile(text).importedFiles) {
      if (fileName.startsWith('.')) wanted.add(resolve(path, '..', fileName))
    }
    ts.sys.writeFile(target, text.replace(/(['"]\.[^'"]*)\.ts(['"])/g, '$1.js$2'))
  })
  if (diagnostics[0]) throw new Error(`${path}: ${ts.flattenDiagnosticMessageText(diagnostics[0].messageText, '\n')}`)
}
