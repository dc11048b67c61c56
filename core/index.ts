export { mayNeedDecision } from './text-filter/may-need-decision.ts'
