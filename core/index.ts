export { mayNeedDecision } from './notice/may-need-decision.ts'
