import typescript from "typescript-eslint";

export default [
  ...typescript.configs.strict,
  ...typescript.configs.recommendedTypeCheckedOnly.map((config) => ({ ...config, files: ["src/**/*.ts"] })),
  { files: ["src/**/*.ts"], languageOptions: { parserOptions: { projectService: true } } },
];
